/* Follows which chain each thread was last busy with, and so tells a chain that
 * is stuck from those that wait behind it. */
#ifndef HITRACE_READER_THREADS_H
#define HITRACE_READER_THREADS_H

#include "reader/analysis/causes/account.h"

/* An array of these has one for each thread, by its index. */
struct hitrace__activity {
  uint64_t chain;
  int64_t since_ns; /* the first of its latest run of events */
  bool waits;       /* it had a call open there when the recording ended */
};

/* For each slice's begin and close, and each message. Returns the activity of
 * the event's thread, or NULL when out of memory. */
static inline struct hitrace__activity *hitrace__activity_take(
    struct hitrace__array *threads, const struct hitrace__event *event) {
  struct hitrace__activity *activity = NULL;
  while (threads->count <= event->thread->index) {
    if (hitrace__array_push(threads, sizeof *activity) == NULL) return NULL;
  }
  activity = (struct hitrace__activity *)threads->items + event->thread->index;
  const uint64_t chain = hitrace__event_id(event)->chain;
  if (activity->chain != chain && event->type != HITRACE__READ_NO_END) {
    *activity = (struct hitrace__activity){chain, event->time_ns, false};
  }
  return activity;
}

/* What a chain's slices with no end suggest. Zero is nothing. */
struct hitrace__suspicion {
  bool held_a_thread;
  /* A thread that was killed with this chain's event as its last. */
  const struct hitrace__thread *last_on;
};

/* For a slice with no end. `activity` is its thread's. */
void hitrace__suspect(struct hitrace__suspicion *suspicion,
                      struct hitrace__activity *activity,
                      const struct hitrace__slice *slice);

/* For a chain that has a slice with no end. */
bool hitrace__is_stuck(const struct hitrace__suspicion *suspicion,
                       const struct hitrace__account *account,
                       const struct hitrace__array *threads,
                       const struct hitrace__loops *loops);

#endif
