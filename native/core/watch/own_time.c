#include "core/watch/own_time.h"

#include "core/os/os.h"
#include "core/os/thread_times.h"

/* A sleeping thread looks like a stopped one, but a stop also holds up the
 * watcher. So when a look comes this late, all time off the CPU is excused. */
enum { FROZEN_NS = 10 * 1000 * 1000 };

void hitrace__own_time_init(struct hitrace__own_time *time) {
  time->tid = hitrace__os_thread_id();
  time->cpu_clock = hitrace__os_cpu_clock();
  hitrace__own_time_glance(time);
}

void hitrace__own_time_glance(struct hitrace__own_time *time) {
  time->cpu_ns = hitrace__os_cpu_ns(time->cpu_clock);
}

void hitrace__own_time_begin(struct hitrace__own_time *time,
                             struct hitrace__mark *start, uint64_t due_ns,
                             uint64_t now_ns) {
  start->away_ns = time->latest.away_ns;
  time->latest = *start;
  time->unexplained_ns = 0;
  time->queued_ns = UINT64_MAX;
  hitrace__own_time_mark(time, due_ns, now_ns);
}

struct hitrace__mark hitrace__own_time_mark(struct hitrace__own_time *time,
                                            uint64_t due_ns, uint64_t now_ns) {
  enum { CLOCK_NOISE_NS = 100 * 1000 };
  if (now_ns <= time->latest.ns) return time->latest;
  const uint64_t former_cpu_ns = time->cpu_ns;
  hitrace__own_time_glance(time);
  const uint64_t off_ns = hitrace__less(
      now_ns - time->latest.ns, hitrace__less(time->cpu_ns, former_cpu_ns));
  const bool was_frozen = now_ns > due_ns + FROZEN_NS;
  *(was_frozen ? &time->latest.away_ns : &time->unexplained_ns) += off_ns;

  if (time->queued_ns == UINT64_MAX || was_frozen ||
      time->unexplained_ns > CLOCK_NOISE_NS) {
    const uint64_t queued_ns = hitrace__os_queued_ns(time->tid);
    const uint64_t waited_ns = hitrace__least(
        time->unexplained_ns, hitrace__less(queued_ns, time->queued_ns));
    time->queued_ns = queued_ns;
    time->unexplained_ns -= waited_ns;
    time->latest.away_ns += waited_ns;
  }
  time->latest.ns = now_ns;
  time->latest.gc_ns = atomic_load_explicit(&time->gc_ns, memory_order_relaxed);
  return time->latest;
}
