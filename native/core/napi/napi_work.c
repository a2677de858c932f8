/* Async work, run as a job. */
#include <stdlib.h>

#include "core/base/address_table.h"
#include "core/event/current.h"
#include "core/napi/addon_names.h"
#include "core/napi/napi_wrappers.h"
#include "core/napi/queues.h"
#include "core/trace/handover.h"
#include "core/watch/pool.h"

struct work {
  struct hitrace__address_entry entry; /* by Node's handle */
  /* Has the creator's context until it is first queued. */
  struct hitrace__job job;
  struct hitrace__pool_job *in_pool;
  hitrace__napi_execute *execute;
  hitrace__napi_complete *complete;
  void *data;
  bool was_queued;
  char name_room[];
};

static struct hitrace__address_table works = HITRACE__ADDRESS_TABLE_INIT;

/* Neither callback touches `work` after the addon's, which may delete it. */
static void execute_work(void *env, void *state) {
  struct work *work = state;
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__pool_job *in_pool = work->in_pool;
  const struct hitrace__scope scope = hitrace__job_start(self, &work->job);
  work->execute(env, work->data);
  hitrace__scope_leave(self, &scope);
  hitrace__pool_leave(in_pool);
}

static void complete_work(void *env, int status, void *state) {
  struct work *work = state;
  struct hitrace__thread *self = hitrace__self();
  const struct hitrace__scope scope =
      hitrace__scope_enter(self, &work->job.handover.context);
  hitrace__queue_completing(env);
  work->complete(env, status, work->data);
  hitrace__queue_completed(env);
  hitrace__scope_leave(self, &scope);
}

/* The defaults of node-addon-api and napi-rs say nothing about the work. */
static bool is_telling(const char *name) {
  return name[0] != '\0' && strcmp(name, "generic") != 0 &&
         strcmp(name, "napi_rs_async_work") != 0;
}

static struct work *new_work(void *env, void *resource_name,
                             hitrace__napi_execute *execute) {
  char text[HITRACE__MAX_NAME_SIZE + 1];
  struct hitrace__text name = {text, 0};
  if (hitrace__napi.get_value_string_utf8(env, resource_name, text, sizeof text,
                                          &name.size) != HITRACE__NAPI_OK ||
      !is_telling(text)) {
    name = hitrace__addon_name_at((uintptr_t)execute);
  }
  struct work *work = malloc(sizeof *work + hitrace__job_room(name));
  if (work == NULL) return NULL;
  hitrace__job_init(&work->job, name, work->name_room);
  work->job.handover.context = hitrace__queue_submitter(env);
  work->execute = execute;
  work->in_pool = NULL;
  work->was_queued = false;
  return work;
}

int hitrace__create_async_work(void *env, void *resource, void *name,
                               hitrace__napi_execute *execute,
                               hitrace__napi_complete *complete, void *data,
                               void **result) {
  struct work *work = execute != NULL ? new_work(env, name, execute) : NULL;
  if (work == NULL) {
    return hitrace__napi.create_async_work(env, resource, name, execute,
                                           complete, data, result);
  }
  work->complete = complete;
  work->data = data;
  const int status = hitrace__napi.create_async_work(
      env, resource, name, execute_work,
      complete != NULL ? complete_work : NULL, work, result);
  if (status != HITRACE__NAPI_OK) {
    free(work);
    return status;
  }
  work->entry.address = *result;
  /* An entry with the same handle is of work that was deleted out of sight. */
  free(hitrace__address_add(&works, &work->entry));
  return status;
}

/* For work that will not run after all. */
static void leave_pool(struct hitrace__thread *self, struct work *work) {
  hitrace__job_cancel(self, &work->job);
  hitrace__pool_leave(work->in_pool);
  work->in_pool = NULL;
}

int hitrace__queue_async_work(void *env, void *handle) {
  struct work *work = hitrace__address_find(&works, handle);
  if (work == NULL) return hitrace__napi.queue_async_work(env, handle);

  /* Work that is used again serves whoever queues it, not its first user. */
  struct hitrace__thread *self = hitrace__self();
  const hitrace_context submitter = work->was_queued
                                        ? hitrace__queue_submitter(env)
                                        : work->job.handover.context;
  hitrace__job_submit(self, &work->job, &submitter);
  work->in_pool = hitrace__pool_enter_job(self, &work->job);
  work->was_queued = true;
  const int status = hitrace__napi.queue_async_work(env, handle);
  if (status != HITRACE__NAPI_OK) {
    leave_pool(self, work);
  } else if (work->complete != NULL) {
    hitrace__queue_add(env, &submitter);
  }
  return status;
}

int hitrace__cancel_async_work(void *env, void *handle) {
  const int status = hitrace__napi.cancel_async_work(env, handle);
  if (status != HITRACE__NAPI_OK) return status;
  struct work *work = hitrace__address_find(&works, handle);
  if (work != NULL) leave_pool(hitrace__self(), work);
  return status;
}

int hitrace__delete_async_work(void *env, void *handle) {
  /* Removed first: once Node frees the handle, another thread can get it. */
  struct work *work = hitrace__address_remove(&works, handle);
  const int status = hitrace__napi.delete_async_work(env, handle);
  if (work == NULL) return status;
  if (status == HITRACE__NAPI_OK) {
    hitrace__job_cancel(hitrace__self(), &work->job);
    free(work);
  } else {
    hitrace__address_add(&works, &work->entry);
  }
  return status;
}
