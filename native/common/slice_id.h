/* The ids by which other processes and backends know a slice. */
#ifndef HITRACE_COMMON_SLICE_ID_H
#define HITRACE_COMMON_SLICE_ID_H

#include <stdbool.h>

#include "common/format.h"

/* Set in the task id of a slice whose id cannot repeat within its process.
 * Older writers never set it, so their slices keep the ids they had. */
#define HITRACE__DISTINCT_TASK (UINT64_C(1) << 52)

enum { HITRACE__SPAN_BITS = 26, HITRACE__ABOVE_SPAN_BITS = 38 };

/* A bijection on the bits above the span, which differs by `key`. */
static inline uint64_t hitrace__permute_above_span(uint64_t key,
                                                   uint64_t count) {
  const uint64_t mask = (UINT64_C(1) << HITRACE__ABOVE_SPAN_BITS) - 1;
  const unsigned half = HITRACE__ABOVE_SPAN_BITS / 2;
  uint64_t bits = (count + key) * UINT64_C(0xbf58476d1ce4e5b9) & mask;
  bits ^= bits >> half ^ key >> HITRACE__SPAN_BITS;
  bits = bits * UINT64_C(0x94d049bb133111eb) & mask;
  return bits ^ bits >> half;
}

/* The 64-bit id of an OWN_TASK slice in a chain, on the wire and in backends.
 * Its low 26 bits are the span, which the receiver shows as its parentSpanId.
 * A chain's first span is 0, so there the other bits alone must differ. */
static inline uint64_t hitrace__slice_id(uint64_t process_key, uint64_t task_id,
                                         uint32_t span) {
  const uint64_t high =
      span == 0 && (task_id & HITRACE__DISTINCT_TASK) != 0
          ? hitrace__permute_above_span(process_key, task_id)
          : hitrace__mix(process_key + task_id) >> HITRACE__SPAN_BITS;
  return (high != 0 ? high : 1) << HITRACE__SPAN_BITS | span;
}

/* The same for a slice that no receiver can be under: one outside any chain, or
 * with HITRACE__SLICE_ASIDE. */
static inline uint64_t hitrace__spanless_slice_id(uint64_t process_key,
                                                  uint64_t task_id) {
  if ((task_id & HITRACE__DISTINCT_TASK) == 0) {
    return hitrace__slice_id(process_key, task_id, 0);
  }
  const uint64_t id = hitrace__mix(process_key + task_id);
  return id != 0 ? id : 1;
}

#endif
