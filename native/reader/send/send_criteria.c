#include "reader/send/send_criteria.h"

#define RANDOM_RANGE (UINT64_C(1) << 56)

uint64_t hitrace__chain_key(const struct hitrace__event *event) {
  const struct hitrace__read_id *id = hitrace__event_id(event);
  if (id->valid) return id->chain;
  return event->slice != NULL ? event->slice->trace.low : 0;
}

/* OpenTelemetry's consistent sampling: the last 56 bits of the trace id, which
 * the chain id shares, against a threshold. */
bool hitrace__is_sampled(const struct hitrace__criteria *criteria,
                         uint64_t chain) {
  const uint64_t kept = (uint64_t)(criteria->sample * (double)RANDOM_RANGE);
  return chain % RANDOM_RANGE >= RANDOM_RANGE - kept;
}

bool hitrace__must_watch(const struct hitrace__criteria *criteria) {
  return criteria->sample < 1 &&
         (criteria->failed || criteria->slower_than_ns >= 0);
}

bool hitrace__is_slow(const struct hitrace__criteria *criteria,
                      struct hitrace__extent extent) {
  return criteria->slower_than_ns >= 0 &&
         (uint64_t)extent.last_ns - (uint64_t)extent.first_ns >
             (uint64_t)criteria->slower_than_ns;
}

static void extend(struct hitrace__extent *extent, int64_t time_ns) {
  const bool is_first = extent->first_ns == 0 && extent->last_ns == 0;
  if (is_first || time_ns < extent->first_ns) extent->first_ns = time_ns;
  if (is_first || time_ns > extent->last_ns) extent->last_ns = time_ns;
}

bool hitrace__watch(const struct hitrace__criteria *criteria,
                    struct hitrace__extent *extent,
                    const struct hitrace__event *event) {
  if (hitrace__closes_slice(event)) {
    const struct hitrace__slice *slice = event->slice;
    if (criteria->failed && hitrace__slice_went_wrong(slice)) return true;
    /* That we lost its end says nothing about how long it took. */
    if (slice->outcome == HITRACE__OUTCOME_END_LOST) return false;
    extend(extent, slice->begin.time_ns);
  }
  extend(extent, event->time_ns);
  return hitrace__is_slow(criteria, *extent);
}
