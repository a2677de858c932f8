#include "core/napi/queues.h"

#include <stdlib.h>

#include "core/event/current.h"
#include "core/napi/napi_wrappers.h"

/* An addon with work outstanding. Each has an `env` of its own. */
struct busy_addon {
  struct busy_addon *next;
  void *env;
  size_t work_count;
  uint64_t first_chain;
  bool serves_several;
  /* Its `complete` is running, and not JS that it has called. */
  bool is_completing;
};

static _Thread_local struct busy_addon *busy_addons;

static struct busy_addon **link_to(const void *env) {
  struct busy_addon **link = &busy_addons;
  while (*link != NULL && (*link)->env != env) link = &(*link)->next;
  return link;
}

hitrace_context hitrace__queue_submitter(void *env) {
  const struct busy_addon *addon = *link_to(env);
  if (addon != NULL && addon->is_completing && addon->serves_several) {
    return (hitrace_context){.reserved = 0};
  }
  return hitrace_context_save();
}

void hitrace__queue_add(void *env, const hitrace_context *submitter) {
  struct busy_addon **link = link_to(env);
  if (*link == NULL) {
    *link = malloc(sizeof **link);
    if (*link == NULL) return;
    **link =
        (struct busy_addon){.env = env, .first_chain = submitter->id.chainId};
  }
  (*link)->work_count++;
  (*link)->serves_several |= submitter->id.chainId != (*link)->first_chain;
}

/* Returns what it was. */
static bool set_completing(const void *env, bool is_completing) {
  struct busy_addon *addon = *link_to(env);
  if (addon == NULL) return false;
  const bool was_completing = addon->is_completing;
  addon->is_completing = is_completing;
  return was_completing;
}

void hitrace__queue_completing(void *env) { set_completing(env, true); }

void hitrace__queue_completed(void *env) {
  struct busy_addon **link = link_to(env);
  struct busy_addon *addon = *link;
  if (addon == NULL) return;
  addon->is_completing = false;
  if (--addon->work_count != 0) return;
  *link = addon->next;
  free(addon);
}

/* Nearly every function of an addon starts with this call. */
int hitrace__get_cb_info(void *env, void *info, size_t *count, void **arguments,
                         void **receiver, void **data) {
  struct busy_addon *addon = *link_to(env);
  if (addon != NULL && !addon->serves_several) {
    addon->serves_several =
        hitrace__pull(hitrace__self())->id.chainId != addon->first_chain;
  }
  return hitrace__napi.get_cb_info(env, info, count, arguments, receiver, data);
}

int hitrace__call_function(void *env, void *receiver, void *function,
                           size_t count, void *const *arguments,
                           void **result) {
  const bool was_completing = set_completing(env, false);
  const int status = hitrace__napi.call_function(env, receiver, function, count,
                                                 arguments, result);
  if (was_completing) set_completing(env, true);
  return status;
}

int hitrace__make_callback(void *env, void *async_context, void *receiver,
                           void *function, size_t count, void *const *arguments,
                           void **result) {
  const bool was_completing = set_completing(env, false);
  const int status = hitrace__napi.make_callback(
      env, async_context, receiver, function, count, arguments, result);
  if (was_completing) set_completing(env, true);
  return status;
}
