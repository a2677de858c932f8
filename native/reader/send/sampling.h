/* OpenTelemetry's consistent sampling: the last 56 bits of the trace id, which
 * the chain id shares, against a threshold. `share` is from 0 to 1. */
#ifndef HITRACE_READER_SAMPLING_H
#define HITRACE_READER_SAMPLING_H

#include "reader/base/output.h"

#define HITRACE__RANDOM_RANGE (UINT64_C(1) << 56)
enum { HITRACE__RANDOM_DIGITS = 14 };

static inline uint64_t hitrace__threshold(double share) {
  return HITRACE__RANDOM_RANGE -
         (uint64_t)(share * (double)HITRACE__RANDOM_RANGE);
}

static inline bool hitrace__is_sampled(double share, uint64_t chain) {
  return chain % HITRACE__RANDOM_RANGE >= hitrace__threshold(share);
}

/* Writes the trace state from which a backend learns how many chains this one
 * stands for. One that was sent only for being slow or failed gets none, as it
 * stands for no others. */
static inline void hitrace__put_sampling_state(struct hitrace__output *out,
                                               double share, uint64_t chain) {
  uint64_t threshold = hitrace__threshold(share);
  if (threshold == 0 || !hitrace__is_sampled(share, chain)) return;
  size_t digits = HITRACE__RANDOM_DIGITS;
  for (; threshold % 16 == 0; threshold /= 16) digits--;
  hitrace__put(out, "ot=th:");
  hitrace__put_hex(out, threshold, digits);
  hitrace__put(out, ";rv:");
  hitrace__put_hex(out, chain % HITRACE__RANDOM_RANGE, HITRACE__RANDOM_DIGITS);
}

#endif
