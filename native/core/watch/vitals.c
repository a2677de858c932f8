#include "core/watch/vitals.h"

#include <stdio.h>

#include "common/watch.h"
#include "core/base/gate.h"
#include "core/event/event.h"
#include "core/id/frames.h"
#include "core/os/thread_times.h"
#include "core/watch/runtime.h"

enum { COUNTER_PERIOD_NS = 500 * 1000 * 1000 };

/* v8::GCType. The last type, for weak callbacks, runs the program's code. */
enum {
  SCAVENGE = 1,
  MINOR_MARK_SWEEP = 2,
  MARK_COMPACT = 4,
  INCREMENTAL_MARKING = 8,
  PAUSES = SCAVENGE | MINOR_MARK_SWEEP | MARK_COMPACT | INCREMENTAL_MARKING,
};

static const hitrace_context no_context;

static const char *pause_name(int type) {
  switch (type) {
    case SCAVENGE:
      return "GC: scavenge";
    case MINOR_MARK_SWEEP:
      return "GC: minor mark-sweep";
    case MARK_COMPACT:
      return "GC: mark-compact";
    default:
      return "GC: incremental marking";
  }
}

static void begin_pause(void *isolate, int type, int flags, void *data) {
  (void)isolate, (void)flags;
  struct hitrace__vitals *vitals = data;
  if (vitals->gc_depth++ != 0) return;
  vitals->gc_gate = hitrace__gate();
  vitals->gc_context = hitrace__peek(hitrace__self());
  vitals->gc_since_ns = hitrace__os_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
  hitrace__record(
      hitrace__self(),
      &(struct hitrace__event){.type = HITRACE__EVENT_BEGIN,
                               .flags = HITRACE_LEVEL_COMMERCIAL,
                               .detail = HITRACE__DETAIL_GC,
                               .name = hitrace__text_of(pause_name(type)),
                               .context = &no_context});
}

static void end_pause(void *isolate, int type, int flags, void *data) {
  (void)isolate, (void)type, (void)flags;
  struct hitrace__vitals *vitals = data;
  if (vitals->gc_depth == 0 || --vitals->gc_depth != 0) return;
  atomic_fetch_add_explicit(
      vitals->gc_total_ns,
      hitrace__os_cpu_ns(CLOCK_THREAD_CPUTIME_ID) - vitals->gc_since_ns,
      memory_order_relaxed);
  /* A recording that started meanwhile has no begin for this end. */
  if (vitals->gc_gate == 0) return;
  hitrace__record(hitrace__self(),
                  &(struct hitrace__event){.type = HITRACE__EVENT_END,
                                           .flags = HITRACE_LEVEL_COMMERCIAL,
                                           .context = &no_context});
}

void hitrace__vitals_start(struct hitrace__vitals *vitals) {
  if (!hitrace__runtime.has_gc) return;
  hitrace__runtime.add_gc_prologue(vitals->isolate, begin_pause, vitals,
                                   PAUSES);
  hitrace__runtime.add_gc_epilogue(vitals->isolate, end_pause, vitals, PAUSES);
}

void hitrace__vitals_stop(struct hitrace__vitals *vitals) {
  if (!hitrace__runtime.has_gc) return;
  hitrace__runtime.remove_gc_prologue(vitals->isolate, begin_pause, vitals);
  hitrace__runtime.remove_gc_epilogue(vitals->isolate, end_pause, vitals);
}

static void count(const struct hitrace__vitals *vitals, const char *name,
                  unsigned flags, uint64_t bits) {
  char of_worker[64];
  if (vitals->worker != 0) {
    snprintf(of_worker, sizeof of_worker, "%s, worker %u", name,
             vitals->worker);
    name = of_worker;
  }
  hitrace__record(hitrace__self(),
                  &(struct hitrace__event){
                      .type = HITRACE__EVENT_COUNTER,
                      .flags = (uint8_t)(HITRACE_LEVEL_COMMERCIAL | flags),
                      .detail = HITRACE__DETAIL_VITAL,
                      .value = bits,
                      .name = hitrace__text_of(name),
                      .context = &no_context});
}

void hitrace__vitals_end_turn(struct hitrace__vitals *vitals, uint64_t turn_ns,
                              uint64_t now_ns) {
  if (turn_ns > vitals->longest_turn_ns) vitals->longest_turn_ns = turn_ns;
  if (now_ns < vitals->next_count_ns) return;
  vitals->next_count_ns = now_ns + COUNTER_PERIOD_NS;

  const uint64_t delay_us = vitals->longest_turn_ns / 1000;
  const union {
    double ms;
    uint64_t bits;
  } delay = {(double)delay_us / 1000};
  vitals->longest_turn_ns = 0;
  count(vitals, "event loop delay (ms)", HITRACE__FLAG_REAL, delay.bits);

  if (hitrace__runtime.heap_statistics != NULL) {
    /* A v8::HeapStatistics, with room for it to grow. */
    enum { USED_HEAP_SIZE = 4 };
    size_t statistics[64] = {0};
    hitrace__runtime.heap_statistics(vitals->isolate, statistics);
    count(vitals, "heap used (bytes)", 0, statistics[USED_HEAP_SIZE]);
  }
  size_t resident = 0;
  if (vitals->worker == 0 && hitrace__runtime.resident_bytes != NULL &&
      hitrace__runtime.resident_bytes(&resident) == 0) {
    count(vitals, "resident memory (bytes)", 0, resident);
  }
}
