#include "reader/base/histogram.h"

#include <stdlib.h>

/* Octave 0 has the values below 64, and octave n those from 32 << n. */
enum { BUCKET_BITS = 6, BUCKETS = 1 << BUCKET_BITS, WORD_BITS = 64 };

bool hitrace__histogram_add(struct hitrace__histogram *histogram,
                            uint64_t value) {
  const int octave =
      value < BUCKETS ? 0 : WORD_BITS - BUCKET_BITS - __builtin_clzll(value);
  uint64_t **counts = &histogram->octaves[octave];
  if (*counts == NULL) *counts = calloc(BUCKETS, sizeof **counts);
  if (*counts == NULL) return false;
  (*counts)[(octave == 0 ? value : value >> (octave - 1)) % BUCKETS]++;
  if (histogram->count++ == 0 || value < histogram->min) histogram->min = value;
  if (value > histogram->max) histogram->max = value;
  return true;
}

static uint64_t middle_of(const struct hitrace__histogram *histogram,
                          int octave, uint64_t bucket) {
  if (octave == 0) return bucket;
  const uint64_t width = UINT64_C(1) << (octave - 1);
  const uint64_t middle = (BUCKETS + bucket) * width + width / 2;
  if (middle < histogram->min) return histogram->min;
  return middle < histogram->max ? middle : histogram->max;
}

uint64_t hitrace__percentile(const struct hitrace__histogram *histogram,
                             unsigned percent) {
  const uint64_t rank = (histogram->count * percent + 99) / 100;
  if (rank <= 1) return histogram->min;
  uint64_t below = 0;
  for (int octave = 0; rank < histogram->count && octave < HITRACE__OCTAVES;
       octave++) {
    const uint64_t *counts = histogram->octaves[octave];
    for (uint64_t bucket = 0; counts != NULL && bucket < BUCKETS; bucket++) {
      below += counts[bucket];
      if (below >= rank) return middle_of(histogram, octave, bucket);
    }
  }
  return histogram->max;
}

void hitrace__histogram_free(struct hitrace__histogram *histogram) {
  for (int octave = 0; octave < HITRACE__OCTAVES; octave++) {
    free(histogram->octaves[octave]);
  }
}
