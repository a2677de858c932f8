/* The stalls of a recording, one by one and by function. */
#ifndef HITRACE_READER_STALLS_H
#define HITRACE_READER_STALLS_H

#include "reader/model/stack.h"
#include "reader/model/watch.h"

struct hitrace__stall {
  const struct hitrace__process *process;
  uint32_t tid;
  int64_t start_ns;
  uint64_t duration_ns;
  uint64_t away_ns, gc_ns, chain;     /* as in hitrace__watched */
  const struct hitrace__stack *stack; /* can be NULL */
  bool ongoing, late, excused;
  /* Yours to set before hitrace__stalls_group(): the chains that it delayed,
   * and by how long in all. */
  uint64_t delayed_chains, delayed_ns;
};

/* The stalls whose culprit has one function and file. */
struct hitrace__stall_group {
  const struct hitrace__stall *longest;
  uint64_t count, total_ns, away_ns, delayed_chains, delayed_ns;
};

/* Later ones are only counted, unless they are still going on at the end. */
enum { HITRACE__MAX_STALLS = 200000 };

struct hitrace__stalls {
  struct hitrace__stacks *stacks;
  /* Of hitrace__stall. Complete and in order of start after `finish`. */
  struct hitrace__array list;
  uint64_t count;
  /* Of hitrace__stall_group, by falling `total_ns`. */
  struct hitrace__array groups;
  struct hitrace__map going_on;
  bool failed; /* out of memory */
};

/* The caller keeps `stacks`, and gives it the events too. */
void hitrace__stalls_init(struct hitrace__stalls *stalls,
                          struct hitrace__stacks *stacks);
void hitrace__stalls_free(struct hitrace__stalls *stalls);
void hitrace__stalls_take(struct hitrace__stalls *stalls,
                          const struct hitrace__event *event);
void hitrace__stalls_finish(struct hitrace__stalls *stalls);
void hitrace__stalls_group(struct hitrace__stalls *stalls);

/* Writes what held the loop: a frame, or words if there is none. That is
 * recorded text: escape it. */
void hitrace__put_stall_culprit(struct hitrace__output *out,
                                const struct hitrace__stall *stall);

#endif
