/* Tells a real difference between two sets of durations from chance. */
#ifndef HITRACE_READER_SIGNIFICANCE_H
#define HITRACE_READER_SIGNIFICANCE_H

#include "reader/base/histogram.h"

/* Mood's test, one-sided and exact, for any quantile (0.5 is the median).
 * Multiplies `low` by `factor`, pools it with `high`, and returns the chance
 * that `high` would have so many values above the pool's quantile if both came
 * from one distribution. A bucket's width never counts in favour of `high`. */
double hitrace__chance_of_excess(const struct hitrace__histogram *low,
                                 const struct hitrace__histogram *high,
                                 double quantile, double factor);

/* How many values on each side it takes for a chance that small. */
uint64_t hitrace__values_needed(double chance);

#endif
