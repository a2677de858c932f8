#include "core/base/thread.h"

#include <pthread.h>

#include "core/record/event.h"
#include "core/id/ids.h"
#include "core/record/names.h"
#include "core/capture/recorder.h"

_Static_assert(offsetof(struct hitrace__shared, state) == 32, "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, ended) == 40, "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, request) == 72, "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, number) == 80, "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, operand) == 88, "js/core/shared.js");

_Thread_local struct hitrace__thread hitrace__this_thread;

static pthread_key_t exit_key;
static bool has_exit_key;

static void release_thread(void *state) {
  struct hitrace__thread *self = state;
  hitrace__recorder_leave(self);
  hitrace__names_clear(self);
}

static void create_exit_key(void) {
  has_exit_key = pthread_key_create(&exit_key, release_thread) == 0;
}

void hitrace__thread_watch_exit(struct hitrace__thread *self) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_exit_key);
  if (has_exit_key) pthread_setspecific(exit_key, self);
}

bool hitrace__descend(hitrace_context *context) {
  HiTraceId *id = &context->id;
  if (!id->valid || (id->flags & HITRACE_FLAG_DONOT_CREATE_SPAN)) return false;
  id->parentSpanId = id->spanId;
  id->spanId = hitrace__new_span_id(id->parentSpanId);
  return true;
}

const hitrace_context *hitrace__current(struct hitrace__thread *self) {
  struct hitrace__shared *shared = &self->shared;
  if (shared->state & HITRACE__SPAN_DUE) {
    shared->state &= ~(uint32_t)HITRACE__SPAN_DUE;
    if (hitrace__descend(&shared->current)) {
      shared->state |= HITRACE__CHANGED | HITRACE__UNRECORDED;
      hitrace__record_span(self, &shared->current);
    }
  }
  return &shared->current;
}

void hitrace__set_current(struct hitrace__thread *self,
                          const hitrace_context *context) {
  static const hitrace_context none;
  struct hitrace__shared *shared = &self->shared;
  shared->current = context != NULL && context->id.valid ? *context : none;
  shared->state =
      (shared->state & HITRACE__ENDED) | HITRACE__CHANGED | HITRACE__UNRECORDED;
}

hitrace_context hitrace__context_of(const struct hitrace__thread *self,
                                    const HiTraceId *id) {
  hitrace_context context = {.id = *id};
  if (id->chainId == self->shared.current.id.chainId) {
    context = self->shared.current;
    context.id = *id;
  }
  return context;
}

hitrace_context hitrace_context_save(void) {
  return *hitrace__current(hitrace__self());
}

void hitrace_context_restore(const hitrace_context *context) {
  hitrace__set_current(hitrace__self(), context);
}
