#include "reader/base/histogram.h"

#include <stdlib.h>

/* Octave 0 has the values below 64, and octave n those from 32 << n. */
enum { BUCKETS = 1 << HITRACE__OCTAVE_BITS };

double hitrace__bucket_floor(unsigned bucket) {
  if (bucket < BUCKETS) return bucket;
  const uint64_t width = UINT64_C(1) << (bucket / BUCKETS - 1);
  return (double)(BUCKETS + bucket % BUCKETS) * (double)width;
}

bool hitrace__histogram_add(struct hitrace__histogram *histogram,
                            uint64_t value) {
  const unsigned bucket = hitrace__bucket_of(value);
  uint64_t **counts = &histogram->octaves[bucket / BUCKETS];
  if (*counts == NULL) *counts = calloc(BUCKETS, sizeof **counts);
  if (*counts == NULL) return false;
  (*counts)[bucket % BUCKETS]++;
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
