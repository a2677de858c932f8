/* The table of routes and the diff, on seeded chains. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "reader/analysis/questions/diff.h"

/* It needs the headers above. */
#include <cmocka.h>

enum { MS = 1000000, ROUTES = 10 };

static struct hitrace__labels labels;
static uint64_t state;

static double uniform(void) {
  state += UINT64_C(0x9e3779b97f4a7c15);
  return ((double)(hitrace__mix(state) >> 11) + 0.5) / 0x1p53;
}

static double log_normal(double median, double spread) {
  return median *
         exp(spread * sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform()));
}

static struct hitrace__label *label(const char *text) {
  return hitrace__label_of(&labels, hitrace__text_of(text));
}

/* Adds a chain of a query and a render. Its id is its duration. */
static uint64_t add(struct hitrace__routes *routes, const char *name,
                    double query_ns, double render_ns) {
  struct hitrace__cause causes[] = {
      {.name = label("query"), .ns = (uint64_t)query_ns},
      {.name = label("render"), .ns = (uint64_t)render_ns}};
  const uint64_t ns = causes[0].ns + causes[1].ns;
  struct hitrace__summary summary = {.last_ns = (int64_t)ns,
                                     .name = label(name),
                                     .outcome = HITRACE__OUTCOME_ENDED};
  const struct hitrace__chain chain = {
      .id = ns, .summary = &summary, .causes = causes, .cause_count = 2};
  hitrace__routes_add(routes, &chain);
  hitrace__summary_free(&summary);
  hitrace__label_drop(causes[0].name);
  hitrace__label_drop(causes[1].name);
  return ns;
}

static void assert_near(double got, double wanted, double share) {
  if (fabs(got - wanted) > share * wanted) fail_msg("%g for %g", got, wanted);
}

static void assert_named(struct hitrace__text got, const char *wanted) {
  assert_true(hitrace__text_equal(got, hitrace__text_of(wanted)));
}

static void assert_cause(const struct hitrace__cause_change *change,
                         const char *wanted) {
  assert_named(hitrace__label_text(change->cause->name), wanted);
}

static int ascending(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

static double mean_of(const uint64_t *values, size_t from, size_t to) {
  double sum = 0;
  for (size_t at = from; at < to; at++) sum += (double)values[at];
  return sum / (double)(to - from);
}

static void a_routes_figures_are_within_one_percent_of_exact(void **unused) {
  (void)unused;
  static uint64_t exact[4000];
  state = 1;
  for (int round = 0; round < 200; round++) {
    struct hitrace__routes *routes = hitrace__routes_new(true);
    const size_t count = 4 + (size_t)pow(3990, uniform());
    const double median = pow(10, 3 + 7 * uniform());
    const double spread = 0.1 + 2 * uniform();
    for (size_t at = 0; at < count; at++) {
      exact[at] = add(routes, "GET /", log_normal(median, spread), median);
    }
    assert_true(hitrace__routes_finish(routes));
    qsort(exact, count, sizeof *exact, ascending);

    const struct hitrace__route *route = hitrace__route_at(routes, 0);
    const size_t p50_rank = (count + 1) / 2;
    const double p50 = (double)exact[p50_rank - 1];
    assert_int_equal(route->count, count);
    assert_int_equal(route->max_ns, exact[count - 1]);
    assert_int_equal(route->slowest_chain, exact[count - 1]);
    assert_near((double)route->p50_ns, p50, 0.01);
    assert_near((double)route->typical_chain, p50, 0.016);
    const size_t p99_rank = (count * 99 + 99) / 100;
    assert_near((double)route->p99_ns, (double)exact[p99_rank - 1], 0.01);

    struct hitrace__comparison sides;
    assert_true(hitrace__compare_slowest(routes, route, &sides));
    assert_int_equal(sides.slow.count, (count + 19) / 20);
    assert_near((double)sides.slow.mean_ns,
                mean_of(exact, count - sides.slow.count, count), 0.01);
    assert_near((double)sides.typical.mean_ns,
                mean_of(exact, count / 4, count - count / 4), 0.01);
    assert_cause(&sides.causes[0], "query");
    free(sides.causes);
    hitrace__routes_free(routes);
  }
}

static void names_past_the_limit_share_one_row(void **unused) {
  (void)unused;
  struct hitrace__routes *routes = hitrace__routes_new(true);
  for (int at = 0; at < 100000; at++) {
    char name[32];
    (void)snprintf(name, sizeof name, "job %d", at);
    add(routes, at % 2 == 0 ? "common" : name, MS, MS);
  }
  assert_true(hitrace__routes_finish(routes));
  assert_int_equal(hitrace__route_count(routes), HITRACE__MAX_ROUTES + 1);
  assert_named(hitrace__route_at(routes, 0)->name, "common");
  assert_int_equal(hitrace__route_at(routes, 0)->count, 50000);
  const struct hitrace__route *other =
      hitrace__route_at(routes, HITRACE__MAX_ROUTES);
  assert_true(other->is_other);
  assert_int_equal(other->count, 50000 - (HITRACE__MAX_ROUTES - 1));
  hitrace__routes_free(routes);
}

/* What happens to the queries of one route, in that share of its requests. */
struct plant {
  double factor, share;
};

static struct hitrace__routes *service(int requests, struct plant plant) {
  struct hitrace__routes *routes = hitrace__routes_new(true);
  for (int at = 0; at < requests * ROUTES; at++) {
    const int route = at % ROUTES;
    const char name[] = {(char)('a' + route), '\0'};
    const double factor =
        route == 2 && uniform() < plant.share ? plant.factor : 1;
    /* Each has a slow mode, as a cache's misses make. */
    const double miss = uniform() < 0.02 * route ? 5 : 1;
    add(routes, name, factor * log_normal(MS * (1 + route), 0.3),
        miss * log_normal(MS * (1 + route), 0.1 * route));
  }
  assert_true(hitrace__routes_finish(routes));
  return routes;
}

struct pair {
  struct hitrace__routes *before, *after;
  struct hitrace__diff diff;
};

static struct pair compare(int requests, struct plant plant, double fail_over) {
  struct pair pair = {.before = service(requests, (struct plant){0})};
  pair.after = service(requests, plant);
  assert_true(
      hitrace__diff_routes(pair.before, pair.after, fail_over, &pair.diff));
  assert_int_equal(pair.diff.count, ROUTES);
  return pair;
}

static void release(struct pair *pair) {
  hitrace__diff_free(&pair->diff);
  hitrace__routes_free(pair->before);
  hitrace__routes_free(pair->after);
}

static void a_planted_regression_and_its_cause_come_first(void **unused) {
  (void)unused;
  state = 2;
  for (int round = 0; round < 20; round++) {
    struct pair pair = compare(200, (struct plant){1.8, 1}, 0.2);
    const struct hitrace__route_change *worst = &pair.diff.changes[0];
    assert_named(worst->after->name, "c");
    assert_int_equal(worst->verdict, HITRACE__VERDICT_SLOWER);
    assert_cause(&worst->causes[0], "query");
    assert_near((double)worst->causes[0].delta_ns, 0.8 * 3 * MS, 0.2);
    assert_int_equal(pair.diff.over_count, 1);
    release(&pair);
  }
}

static void growth_under_the_limit_does_not_fail(void **unused) {
  (void)unused;
  state = 3;
  struct pair pair = compare(2000, (struct plant){1.35, 1}, 0.2);
  assert_int_equal(pair.diff.changes[0].verdict, HITRACE__VERDICT_SLOWER);
  assert_int_equal(pair.diff.over_count, 0);
  release(&pair);
}

static void a_slower_tail_is_told_from_a_slower_median(void **unused) {
  (void)unused;
  state = 4;
  struct pair pair = compare(1000, (struct plant){30, 0.06}, 0.2);
  const struct hitrace__route_change *worst = &pair.diff.changes[0];
  assert_named(worst->after->name, "c");
  assert_int_equal(worst->verdict, HITRACE__VERDICT_SLOWER_TAIL);
  assert_cause(&worst->causes[0], "query");
  assert_int_equal(pair.diff.over_count, 0);
  release(&pair);
}

static void a_gain_comes_last_with_its_cause_first(void **unused) {
  (void)unused;
  state = 5;
  struct pair pair = compare(200, (struct plant){0.2, 1}, 0);
  const struct hitrace__route_change *best = &pair.diff.changes[ROUTES - 1];
  assert_int_equal(best->verdict, HITRACE__VERDICT_FASTER);
  assert_cause(&best->causes[0], "query");
  release(&pair);
}

static void a_few_requests_prove_nothing(void **unused) {
  (void)unused;
  state = 6;
  struct pair pair = compare(4, (struct plant){100, 1}, 0.2);
  assert_int_equal(pair.diff.changes[0].verdict, HITRACE__VERDICT_TOO_FEW);
  assert_int_equal(pair.diff.over_count, 0);
  const int enough = (int)pair.diff.enough_chains;
  release(&pair);
  pair = compare(enough, (struct plant){100, 1}, 0.2);
  assert_int_equal(pair.diff.changes[0].verdict, HITRACE__VERDICT_SLOWER);
  release(&pair);
}

static void at_most_one_of_100_equal_pairs_is_flagged(void **unused) {
  (void)unused;
  state = 7;
  int flagged = 0;
  for (int round = 0; round < 100; round++) {
    struct pair pair = compare(10 + round * 3, (struct plant){0}, 0);
    flagged += pair.diff.over_count != 0 ||
               pair.diff.changes[0].verdict != HITRACE__VERDICT_NOISE ||
               pair.diff.changes[ROUTES - 1].verdict != HITRACE__VERDICT_NOISE;
    release(&pair);
  }
  assert_in_range(flagged, 0, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_routes_figures_are_within_one_percent_of_exact),
      cmocka_unit_test(names_past_the_limit_share_one_row),
      cmocka_unit_test(a_planted_regression_and_its_cause_come_first),
      cmocka_unit_test(growth_under_the_limit_does_not_fail),
      cmocka_unit_test(a_slower_tail_is_told_from_a_slower_median),
      cmocka_unit_test(a_gain_comes_last_with_its_cause_first),
      cmocka_unit_test(a_few_requests_prove_nothing),
      cmocka_unit_test(at_most_one_of_100_equal_pairs_is_flagged),
  };
  const int failures = cmocka_run_group_tests(tests, NULL, NULL);
  hitrace__labels_free(&labels);
  return failures;
}
