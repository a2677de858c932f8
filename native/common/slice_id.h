/* The ids by which other processes and backends know a slice. */
#ifndef HITRACE_COMMON_SLICE_ID_H
#define HITRACE_COMMON_SLICE_ID_H

#include "common/format.h"

/* The 64-bit id of an OWN_TASK slice, on the wire and in backends. Its low 26
 * bits are the span, which the receiver shows as its parentSpanId. */
static inline uint64_t hitrace__slice_id(uint64_t process_key, uint64_t task_id,
                                         uint32_t span) {
  const uint64_t high = hitrace__mix(process_key + task_id) >> 26;
  return (high != 0 ? high : 1) << 26 | span;
}

#endif
