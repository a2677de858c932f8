#include "reader/base/compare/significance.h"

static const double NEGLIGIBLE = 1e-30;

/* Fisher's exact test: the chance of at least `hits` marked items among `drawn`
 * from `all`. Terms are relative to the largest, so that none overflows. */
static double hypergeometric_tail(uint64_t all, uint64_t marked, uint64_t drawn,
                                  uint64_t hits) {
  const double unmarked_left = (double)all - (double)marked - (double)drawn;
  const uint64_t mode = (uint64_t)((double)(drawn + 1) * (double)(marked + 1) /
                                   (double)(all + 2));
  double total = 1;
  double tail = mode >= hits;
  double term = 1;
  for (uint64_t k = mode; term > NEGLIGIBLE; k++) {
    term *= ((double)marked - (double)k) * ((double)drawn - (double)k) /
            ((double)(k + 1) * (unmarked_left + (double)(k + 1)));
    total += term;
    if (k + 1 >= hits) tail += term;
  }
  term = 1;
  for (uint64_t k = mode; k > 0 && term > NEGLIGIBLE; k--) {
    term *= (double)k * (unmarked_left + (double)k) /
            ((double)(marked - k + 1) * (double)(drawn - k + 1));
    total += term;
    if (k - 1 >= hits) tail += term;
  }
  return tail / total;
}

double hitrace__chance_of_excess(const struct hitrace__histogram *low,
                                 const struct hitrace__histogram *high,
                                 double quantile, double factor) {
  const uint64_t all = low->count + high->count;
  const double wanted = quantile * (double)all;
  /* The cut between two buckets that is nearest to the quantile. */
  uint64_t below = 0;
  uint64_t high_below = 0;
  for (unsigned in_low = 0, in_high = 0; (double)below < wanted;) {
    const bool takes_high = in_low == HITRACE__BUCKETS ||
                            (in_high < HITRACE__BUCKETS &&
                             hitrace__bucket_floor(in_high) <=
                                 factor * hitrace__bucket_floor(in_low + 1));
    const uint64_t count = takes_high ? hitrace__bucket_count(high, in_high++)
                                      : hitrace__bucket_count(low, in_low++);
    const bool overshoots =
        (double)(below + count) - wanted > wanted - (double)below;
    if (below + count == all || (below != 0 && overshoots)) break;
    below += count;
    if (takes_high) high_below += count;
  }
  return hypergeometric_tail(all, all - below, high->count,
                             high->count - high_below);
}

uint64_t hitrace__values_needed(double chance) {
  uint64_t count = 1;
  while (hypergeometric_tail(2 * count, count, count, count) > chance) count++;
  return count;
}
