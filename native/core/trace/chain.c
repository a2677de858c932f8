#include "core/trace/chain.h"

#include <errno.h>
#include <inttypes.h>

#include "common/log_fields.h"
#include "core/event/current.h"
#include "core/event/event.h"
#include "core/id/ids.h"
#include "core/log/log.h"
#include "core/trace/remote.h"

hitrace_context hitrace__chain_make(struct hitrace__thread *self,
                                    struct hitrace__text name, unsigned flags) {
  const hitrace_context context = {
      .id = {.valid = HITRACE_ID_VALID,
             .chainId = hitrace__new_chain_id(self),
             .flags = flags}};
  if (flags & HITRACE_FLAG_NO_BE_INFO) return context;
  const hitrace_context outer = *hitrace__pull(self);
  const uint32_t state = self->shared.state;
  self->shared.current = context;
  self->shared.state =
      (state & HITRACE__ENDED) | HITRACE__CHANGED | HITRACE__UNRECORDED;
  name = hitrace__cut(name, HITRACE__MAX_NAME_SIZE);
  hitrace__log_chain(HITRACE__LOG_INFO,
                     HITRACE__BEGIN_WORDS "%.*s" HITRACE__FLAGS_WORDS "%02x.",
                     (int)name.size, name.data, flags);
  self->shared.current = outer;
  self->shared.state = state | HITRACE__UNRECORDED;
  return context;
}

void hitrace__chain_start(struct hitrace__thread *self,
                          struct hitrace__text name, unsigned flags) {
  const hitrace_context context = hitrace__chain_make(self, name, flags);
  hitrace__set_current(self, &context);
  if (self->shared.state & HITRACE__CHANGED) {
    self->shared.state |= HITRACE__UNSEEN;
  }
}

static void link_to_inherited(struct hitrace__thread *self,
                              const hitrace_context *inherited) {
  const uint64_t trace_id[] = {
      inherited->trace_high,
      hitrace__trace_low(inherited->id.chainId, inherited->trace_bits)};
  const struct hitrace__field field = {
      .tag = HITRACE__FIELD_TRACE_ID,
      .value = {(const char *)trace_id, sizeof trace_id}};
  hitrace__record(self,
                  &(struct hitrace__event){.type = HITRACE__EVENT_LINK,
                                           .flags = HITRACE_LEVEL_MAX,
                                           .detail = HITRACE__LINK_FOLLOWS,
                                           .value = hitrace__inherited_parent(),
                                           .fields = &field,
                                           .field_count = 1});
}

bool hitrace__chain_begin(struct hitrace__thread *self,
                          struct hitrace__text name, int flags) {
  const hitrace_context outer = *hitrace__pull(self);
  const bool is_inherited = outer.trace_bits & HITRACE__TRACE_INHERITED;
  if ((unsigned)flags > HITRACE__ALL_FLAGS ||
      (outer.id.valid && !is_inherited)) {
    return false;
  }
  hitrace__chain_start(self, name, (unsigned)flags);
  if (is_inherited) link_to_inherited(self, &outer);
  return true;
}

HiTraceId OH_HiTrace_BeginChain(const char *name, int flags) {
  struct hitrace__thread *self = hitrace__self();
  return hitrace__chain_begin(self, hitrace__text_of(name), flags)
             ? self->shared.current.id
             : (HiTraceId){0};
}

/* Without INCLUDE_ASYNC, an end also reaches the JS callbacks that wait. */
static void tell_js_of_end(struct hitrace__shared *shared) {
  const HiTraceId *id = &shared->current.id;
  if ((id->flags & HITRACE_FLAG_INCLUDE_ASYNC) ||
      (shared->state & HITRACE__UNSEEN) ||
      shared->ended_count >= HITRACE__MAX_ENDED) {
    return;
  }
  memcpy(&shared->ended[shared->ended_count++], id, sizeof shared->ended[0]);
  shared->state |= HITRACE__ENDED;
}

int hitrace_chain_end(const HiTraceId *id) {
  struct hitrace__thread *self = hitrace__self();
  const HiTraceId current = hitrace__pull(self)->id;
  if (!OH_HiTrace_IsIdValid(id)) {
    hitrace__log_chain(HITRACE__LOG_WARN, "HiTraceEnd failed: invalid end id.");
    return -EINVAL;
  }
  if (!current.valid) {
    hitrace__log_chain(HITRACE__LOG_WARN,
                       "HiTraceEnd failed: invalid thread id.");
    return -ESRCH;
  }
  if (id->chainId != current.chainId) {
    hitrace__log_chain(HITRACE__LOG_WARN,
                       "HiTraceEnd failed: end id(%015" PRIx64
                       ") != thread id(%015" PRIx64 ").",
                       (uint64_t)id->chainId, (uint64_t)current.chainId);
    return -ESRCH;
  }
  if (!(current.flags & HITRACE_FLAG_NO_BE_INFO)) {
    hitrace__log_chain(HITRACE__LOG_INFO, "HiTraceEnd.");
  }
  tell_js_of_end(&self->shared);
  hitrace__set_current(self, NULL);
  return 0;
}

void OH_HiTrace_EndChain(void) {
  hitrace_chain_end(&hitrace__pull(hitrace__self())->id);
}

HiTraceId OH_HiTrace_GetId(void) {
  return hitrace__current(hitrace__self())->id;
}

void OH_HiTrace_SetId(const HiTraceId *id) {
  struct hitrace__thread *self = hitrace__self();
  if (!OH_HiTrace_IsIdValid(id)) return;
  const hitrace_context context = hitrace__context_of(self, id);
  hitrace__set_current(self, &context);
}

void OH_HiTrace_ClearId(void) { hitrace__set_current(hitrace__self(), NULL); }

hitrace_context hitrace__create_span(struct hitrace__thread *self) {
  hitrace_context span = *hitrace__current(self);
  if (hitrace__descend(&span)) hitrace__record_span(self, &span);
  return span;
}

HiTraceId OH_HiTrace_CreateSpan(void) {
  return hitrace__create_span(hitrace__self()).id;
}
