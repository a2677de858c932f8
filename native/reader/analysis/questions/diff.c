#include "reader/analysis/questions/diff.h"

#include <stdlib.h>

#include "reader/base/compare/significance.h"

/* The chance that a diff of two runs of one program flags any route. */
static const double FALSE_ALARM = 0.005;
/* Two runs always differ a little, and enough requests would prove it. */
static const double LEAST_CHANGE = 1.05;
static const double MEDIAN = 0.5;
static const double SLOWEST_TWENTIETH = 0.95;

enum {
  TESTS_A_ROUTE = 3,
  /* A route with fewer on a side is not tested, and so cannot be flagged. */
  FEWEST_CHAINS = 3,
};

const char *hitrace__verdict_name(enum hitrace__verdict verdict) {
  static const char *const names[] = {"slower", "slower-tail", "noise",
                                      "too-few", "faster"};
  return names[verdict];
}

static uint64_t fewer_of(const struct hitrace__route_change *change) {
  const uint64_t before = change->before->count;
  return before < change->after->count ? before : change->after->count;
}

static bool median_exceeds(const struct hitrace__route *low,
                           const struct hitrace__route *high, double factor,
                           double chance) {
  return (double)high->p50_ns > factor * (double)low->p50_ns &&
         hitrace__chance_of_excess(&low->durations, &high->durations, MEDIAN,
                                   factor) <= chance;
}

static void judge(struct hitrace__route_change *change, double fail_over,
                  double chance, uint64_t enough) {
  const struct hitrace__route *before = change->before;
  const struct hitrace__route *after = change->after;
  change->delta_ns = (int64_t)(after->p50_ns - before->p50_ns);
  change->verdict = fewer_of(change) < enough ? HITRACE__VERDICT_TOO_FEW
                                              : HITRACE__VERDICT_NOISE;
  if (fewer_of(change) < FEWEST_CHAINS) return;
  change->is_over =
      fail_over >= 0 && median_exceeds(before, after, 1 + fail_over, chance);
  if (change->is_over || median_exceeds(before, after, LEAST_CHANGE, chance)) {
    change->verdict = HITRACE__VERDICT_SLOWER;
  } else if (change->verdict != HITRACE__VERDICT_TOO_FEW &&
             hitrace__chance_of_excess(&before->durations, &after->durations,
                                       SLOWEST_TWENTIETH,
                                       LEAST_CHANGE) <= chance) {
    change->verdict = HITRACE__VERDICT_SLOWER_TAIL;
  } else if (median_exceeds(after, before, LEAST_CHANGE, chance)) {
    change->verdict = HITRACE__VERDICT_FASTER;
  }
}

static bool find_causes(struct hitrace__route_change *change,
                        const struct hitrace__routes *before,
                        const struct hitrace__routes *after) {
  const bool is_tail = change->verdict == HITRACE__VERDICT_SLOWER_TAIL;
  const struct hitrace__band from =
      hitrace__route_band(before, change->before, is_tail);
  const struct hitrace__band to =
      hitrace__route_band(after, change->after, is_tail);
  struct hitrace__comparison comparison;
  if (!hitrace__compare_bands(&from, &to, &comparison)) return false;
  struct hitrace__cause_change *causes = change->causes = comparison.causes;
  const size_t count = change->cause_count = comparison.cause_count;
  if (change->verdict != HITRACE__VERDICT_FASTER) return true;
  for (size_t at = 0; at < count / 2; at++) {
    const struct hitrace__cause_change first = causes[at];
    causes[at] = causes[count - 1 - at];
    causes[count - 1 - at] = first;
  }
  return true;
}

static int64_t growth_of(const struct hitrace__route_change *change) {
  return change->verdict == HITRACE__VERDICT_SLOWER_TAIL
             ? (int64_t)(change->after->p99_ns - change->before->p99_ns)
             : change->delta_ns;
}

static int worst_first(const void *left, const void *right) {
  const struct hitrace__route_change *a = left;
  const struct hitrace__route_change *b = right;
  if (a->verdict != b->verdict) return a->verdict < b->verdict ? -1 : 1;
  if (growth_of(a) != growth_of(b)) return growth_of(a) < growth_of(b) ? 1 : -1;
  return a->after->number < b->after->number ? -1 : 1;
}

bool hitrace__diff_routes(const struct hitrace__routes *before,
                          const struct hitrace__routes *after, double fail_over,
                          struct hitrace__diff *diff) {
  const size_t most = hitrace__route_count(after);
  *diff = (struct hitrace__diff){.changes =
                                     calloc(most + 1, sizeof *diff->changes)};
  if (diff->changes == NULL) return false;
  size_t tested = 0;
  for (size_t at = 0; at < most; at++) {
    struct hitrace__route_change change = {.after =
                                               hitrace__route_at(after, at)};
    change.before = hitrace__route_named(before, change.after->name);
    if (change.after->is_other || change.before == NULL) continue;
    diff->changes[diff->count++] = change;
    tested += fewer_of(&change) >= FEWEST_CHAINS;
  }

  /* Bonferroni's correction: the tests share the chance of a false alarm. */
  const double chance =
      FALSE_ALARM / (double)(TESTS_A_ROUTE * (tested != 0 ? tested : 1));
  diff->enough_chains = hitrace__values_needed(chance);
  for (size_t at = 0; at < diff->count; at++) {
    judge(&diff->changes[at], fail_over, chance, diff->enough_chains);
    diff->over_count += diff->changes[at].is_over;
    if (!find_causes(&diff->changes[at], before, after)) return false;
  }
  qsort(diff->changes, diff->count, sizeof *diff->changes, worst_first);
  return true;
}

void hitrace__diff_free(struct hitrace__diff *diff) {
  for (size_t at = 0; at < diff->count; at++) free(diff->changes[at].causes);
  free(diff->changes);
  *diff = (struct hitrace__diff){0};
}
