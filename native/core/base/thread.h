/* Each thread's state. */
#ifndef HITRACE_CORE_THREAD_H
#define HITRACE_CORE_THREAD_H

#include "core/base/shared.h"

/* Small enough for the spare room that glibc keeps in static TLS, where access
 * is quickest. It also works when that room is gone. */
struct hitrace__thread {
  struct hitrace__shared shared;
  struct hitrace__writer *writer;
  /* NULL unless V8 carries this thread's context; see core/id/frames.h. */
  struct hitrace__frames *frames;
  /* V8's word for the current frame, and what it held at the latest pull. */
  const volatile uintptr_t *frame;
  uintptr_t pulled_frame;
  struct hitrace__names *names;
  /* A bit for each open sync marker, newest lowest: 1 if it was filtered out.
   */
  uint64_t filtered_begins;
  uint64_t random;
  uint64_t next_task_id;
};

extern __attribute__((visibility(
    "hidden"))) _Thread_local struct hitrace__thread hitrace__this_thread;

static inline struct hitrace__thread *hitrace__self(void) {
  struct hitrace__thread *self = &hitrace__this_thread;
  /* Stops the compiler from looking the address up again at each use. It also
   * keeps loads after the look-up, which before glibc 2.40 can clobber vector
   * registers the first time. */
  __asm__ volatile("" : "+r"(self) : : "memory");
  return self;
}

/* Whether an event may go under the latest CONTEXT record, with no look at the
 * current id. */
static inline bool hitrace__is_context_recorded(
    const struct hitrace__thread *self) {
  return !(self->shared.state & (HITRACE__SPAN_DUE | HITRACE__UNRECORDED)) &&
         (self->frames == NULL || *self->frame == self->pulled_frame);
}

#endif
