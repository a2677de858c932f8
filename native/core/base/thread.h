/* Each thread's state, and its current id. */
#ifndef HITRACE_CORE_THREAD_H
#define HITRACE_CORE_THREAD_H

#include "core/base/shared.h"

/* Small enough for the spare room that glibc keeps in static TLS, where access
 * is quickest. It also works when that room is gone. */
struct hitrace__thread {
  struct hitrace__shared shared;
  struct hitrace__writer *writer;
  struct hitrace__names *names;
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

/* Has the thread's writer and names released when it exits. */
void hitrace__thread_watch_exit(struct hitrace__thread *self);

/* The current context. Makes its span if that is due. */
const hitrace_context *hitrace__current(struct hitrace__thread *self);

void hitrace__set_current(struct hitrace__thread *self,
                          const hitrace_context *context);

/* Turns `context` into a new child span, and returns whether its flags allowed
 * one. The caller records the span, with an event or hitrace__record_span(). */
bool hitrace__descend(hitrace_context *context);

/* Gives `id` the current trace id if it is of the current chain. */
hitrace_context hitrace__context_of(const struct hitrace__thread *self,
                                    const HiTraceId *id);

#endif
