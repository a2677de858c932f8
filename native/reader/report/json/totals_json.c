#include "reader/report/json/totals_json.h"

#include <stdlib.h>

#include "reader/report/json/members.h"

/* The row that later names share has none. */
static void open_named_row(struct hitrace__output *out,
                           struct hitrace__text name, bool is_shared) {
  hitrace__json_row(out);
  if (is_shared) {
    hitrace__put(out, "\"name\":null");
  } else {
    hitrace__json_name(out, "name", name);
  }
}

static void put_group(struct hitrace__output *out, const char *key,
                      struct hitrace__chain_group group) {
  hitrace__json_open(out, key, '{');
  hitrace__json_count(out, "count", group.count);
  hitrace__json_count(out, "meanNs", group.mean_ns);
  hitrace__put_char(out, '}');
}

static void put_comparison(struct hitrace__output *out,
                           const struct hitrace__routes *routes,
                           const struct hitrace__route *route) {
  struct hitrace__comparison comparison = {0};
  out->failed |= !hitrace__compare_slowest(routes, route, &comparison);
  put_group(out, "typical", comparison.typical);
  put_group(out, "slow", comparison.slow);
  hitrace__json_cause_changes(out, comparison.causes, comparison.cause_count,
                              "typicalNs", "slowNs");
  free(comparison.causes);
}

void hitrace__json_routes(struct hitrace__output *out,
                          const struct hitrace__routes *routes,
                          bool compares_slowest) {
  hitrace__json_open(out, "routes", '[');
  for (size_t at = 0; at < hitrace__route_count(routes); at++) {
    const struct hitrace__route *route = hitrace__route_at(routes, at);
    open_named_row(out, route->name, route->is_other);
    hitrace__json_count(out, "count", route->count);
    hitrace__json_count(out, "failed", route->failed);
    hitrace__json_count(out, "p50Ns", route->p50_ns);
    hitrace__json_count(out, "p99Ns", route->p99_ns);
    hitrace__json_count(out, "maxNs", route->max_ns);
    hitrace__json_chain_id(out, "typicalChainId", route->typical_chain);
    hitrace__json_chain_id(out, "slowestChainId", route->slowest_chain);
    if (compares_slowest) put_comparison(out, routes, route);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_slices(struct hitrace__output *out,
                       const struct hitrace__slice_total *sum) {
  open_named_row(out, sum->name, sum->number == HITRACE__REPORT_NAMES);
  hitrace__json_count(out, "count", sum->durations.count);
  hitrace__json_count(out, "failed", sum->failed);
  hitrace__json_count(out, "totalNs", sum->total_ns);
  hitrace__json_count(out, "selfNs", sum->self_ns);
  hitrace__json_count(out, "p50Ns", hitrace__percentile(&sum->durations, 50));
  hitrace__json_count(out, "p99Ns", hitrace__percentile(&sum->durations, 99));
  hitrace__json_count(out, "maxNs", sum->durations.max);
  hitrace__json_open(out, "slowest", '{');
  hitrace__json_slice(out, sum->slowest->slice);
  hitrace__put(out, "}}");
}

/* An integer that a double would round becomes a string. */
static void put_sample(struct hitrace__output *out, const char *key,
                       struct hitrace__counter_sample sample) {
  hitrace__json_key(out, key);
  if (sample.is_real) {
    hitrace__json_double(out, sample.real);
    return;
  }
  const char *quote = hitrace__is_safe_integer(sample.integer) ? "" : "\"";
  hitrace__put(out, quote);
  hitrace__put_int(out, sample.integer);
  hitrace__put(out, quote);
}

static void put_counter(struct hitrace__output *out,
                        const struct hitrace__counter_total *sum) {
  open_named_row(out, sum->name, false);
  hitrace__json_process(out, sum->process);
  hitrace__json_count(out, "count", sum->count);
  put_sample(out, "min", sum->min);
  put_sample(out, "max", sum->max);
  put_sample(out, "last", sum->last);
  hitrace__put_char(out, '}');
}

void hitrace__json_totals(struct hitrace__output *out,
                          const struct hitrace__totals *totals) {
  hitrace__json_open(out, "slices", '[');
  for (size_t at = 0; at < totals->slices.count; at++) {
    put_slices(out,
               (const struct hitrace__slice_total *)totals->slices.items + at);
  }
  hitrace__put_char(out, ']');
  hitrace__json_open(out, "counters", '[');
  for (size_t at = 0; at < totals->counters.count; at++) {
    put_counter(
        out,
        (const struct hitrace__counter_total *)totals->counters.items + at);
  }
  hitrace__put_char(out, ']');
  hitrace__json_count(out, "otherCounterSamples", totals->other_samples);
}
