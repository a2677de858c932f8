/* Tells the time that a thread's own code took from the time that the kernel
 * did not run it, because the process was stopped or the machine was busy. */
#ifndef HITRACE_CORE_OWN_TIME_H
#define HITRACE_CORE_OWN_TIME_H

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

/* A moment, with running totals that only mean something as differences. */
struct hitrace__mark {
  uint64_t ns;
  uint64_t away_ns;
  uint64_t gc_ns;
};

struct hitrace__own_time {
  uint32_t tid;
  clockid_t cpu_clock;
  /* Only the thread itself adds to this. */
  _Atomic uint64_t gc_ns;
  struct hitrace__mark latest;
  uint64_t cpu_ns, queued_ns;
  /* Time off the CPU that may yet turn out to have been a wait for one. */
  uint64_t unexplained_ns;
};

/* On the thread itself. */
void hitrace__own_time_init(struct hitrace__own_time *time);

/* Keeps the CPU clock fresh between long turns. */
void hitrace__own_time_glance(struct hitrace__own_time *time);

/* Starts to account for a turn that began at `start`, and gives `start` its
 * `away_ns`. Someone should have looked at it by `due_ns`. */
void hitrace__own_time_begin(struct hitrace__own_time *time,
                             struct hitrace__mark *start, uint64_t due_ns,
                             uint64_t now_ns);

/* Accounts for the time since the last call, given when the next was due. */
struct hitrace__mark hitrace__own_time_mark(struct hitrace__own_time *time,
                                            uint64_t due_ns, uint64_t now_ns);

static inline uint64_t hitrace__less(uint64_t from, uint64_t amount) {
  return from > amount ? from - amount : 0;
}

static inline uint64_t hitrace__least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

/* Includes garbage collection. */
static inline uint64_t hitrace__own_ns(struct hitrace__mark from,
                                       struct hitrace__mark to) {
  return hitrace__less(hitrace__less(to.ns, from.ns),
                       hitrace__less(to.away_ns, from.away_ns));
}

#endif
