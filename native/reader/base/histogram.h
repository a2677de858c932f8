/* Counts durations in buckets 1/64 of their size wide, so that a percentile is
 * off by less than 0.8% however many there are. */
#ifndef HITRACE_READER_HISTOGRAM_H
#define HITRACE_READER_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

enum {
  HITRACE__OCTAVES = 59,
  HITRACE__OCTAVE_BITS = 6,
  HITRACE__BUCKETS = HITRACE__OCTAVES << HITRACE__OCTAVE_BITS,
};

/* Zero is empty. */
struct hitrace__histogram {
  uint64_t count, min, max;
  uint64_t *octaves[HITRACE__OCTAVES]; /* each allocated at its first use */
};

/* Returns false when out of memory. */
bool hitrace__histogram_add(struct hitrace__histogram *histogram,
                            uint64_t value);

/* The least value that `percent` of the values do not exceed. */
uint64_t hitrace__percentile(const struct hitrace__histogram *histogram,
                             unsigned percent);

/* Buckets count from 0, in order of their values. */
static inline unsigned hitrace__bucket_of(uint64_t value) {
  if (value >> HITRACE__OCTAVE_BITS == 0) return (unsigned)value;
  const unsigned shift = 63 - HITRACE__OCTAVE_BITS - __builtin_clzll(value);
  return (shift << HITRACE__OCTAVE_BITS) + (unsigned)(value >> shift);
}

static inline uint64_t hitrace__bucket_count(
    const struct hitrace__histogram *histogram, unsigned bucket) {
  const uint64_t *counts = histogram->octaves[bucket >> HITRACE__OCTAVE_BITS];
  return counts ? counts[bucket % (1U << HITRACE__OCTAVE_BITS)] : 0;
}

/* Its least value. `bucket` can be one past the last. */
double hitrace__bucket_floor(unsigned bucket);

void hitrace__histogram_free(struct hitrace__histogram *histogram);

#endif
