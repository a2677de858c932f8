/* What one file's events say that can bear on its process's death. */
#ifndef HITRACE_READER_EVIDENCE_H
#define HITRACE_READER_EVIDENCE_H

#include "reader/analysis/death/death.h"

/* What some thread was doing. All zero if there was no such event. */
struct hitrace__witness {
  uint32_t tid;
  uint64_t chain, parent_id;
  uint32_t span;
  int64_t time_ns;
  uint64_t duration_ns; /* of a stall */
  struct hitrace__text error;
  const struct hitrace__stack *stack;
};

struct hitrace__unfinished {
  struct hitrace__last_slice slice;
  uint64_t chain;
  uint32_t span, tid, depth;
  bool is_async, owns_span;
};

struct hitrace__evidence {
  int64_t latest_ns;
  /* The latest of each: on the main thread, and unhandled in a worker. */
  struct hitrace__witness uncaught, in_worker;
  struct hitrace__witness exit;
  /* By thread: its latest stall that had not ended. */
  struct hitrace__map stalls;
  /* The latest stall of all. */
  struct hitrace__witness last_stall;
  /* An exception fails the slices that it leaves. These are the first and the
   * last of the latest such run. */
  struct {
    uint64_t chain, error_hash;
    char first_name[128], last_name[128];
    struct hitrace__last_slice first, last;
  } failed;
  struct hitrace__array unfinished;
  struct hitrace__map threads; /* by tid: its hitrace__thread */
  /* The note's, once we have tried to name its frames. */
  bool has_native_stack;
  const struct hitrace__stack *native_stack;
};

/* Its name is only as lasting as the slice's. */
struct hitrace__unfinished hitrace__unfinished_of(
    const struct hitrace__slice *slice);

void hitrace__evidence_init(struct hitrace__evidence *evidence);
void hitrace__evidence_free(struct hitrace__evidence *evidence);
/* False when out of memory. */
bool hitrace__evidence_take(struct hitrace__evidence *evidence,
                            struct hitrace__stacks *stacks,
                            const struct hitrace__event *event);

#endif
