/* A JS thread's garbage collections, as slices, and its counters. */
#ifndef HITRACE_CORE_VITALS_H
#define HITRACE_CORE_VITALS_H

#include <hitrace/hitrace.h>
#include <stdatomic.h>
#include <stdint.h>

/* Only that thread touches it. */
struct hitrace__vitals {
  void *isolate;
  uint32_t worker; /* its threadId, or 0 on the main thread */
  /* In CPU time, which leaves out any wait for a CPU during a pause. */
  _Atomic uint64_t *gc_total_ns;
  uint32_t gc_depth;
  uint32_t gc_gate; /* the gate's token when the collection began */
  uint64_t gc_since_ns;
  /* What the latest collection interrupted. */
  hitrace_context gc_context;
  uint64_t longest_turn_ns;
  uint64_t next_count_ns;
};

/* The caller sets the first three members. */
void hitrace__vitals_start(struct hitrace__vitals *vitals);
void hitrace__vitals_stop(struct hitrace__vitals *vitals);

/* Records the counters if they are due, so an idle thread records none. */
void hitrace__vitals_end_turn(struct hitrace__vitals *vitals, uint64_t turn_ns,
                              uint64_t now_ns);

#endif
