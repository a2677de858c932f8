#include "reader/report/json/json_output.h"
#include "reader/report/json/members.h"

static void put_times(struct hitrace__output *out,
                      const struct hitrace__route *route) {
  hitrace__json_count(out, "count", route->count);
  hitrace__json_count(out, "failed", route->failed);
  hitrace__json_count(out, "p50Ns", route->p50_ns);
  hitrace__json_count(out, "p99Ns", route->p99_ns);
  hitrace__put_char(out, '}');
}

static void put_change(struct hitrace__output *out,
                       const struct hitrace__route_change *change) {
  hitrace__json_row(out);
  hitrace__json_name(out, "name", change->after->name);
  hitrace__json_string(out, "verdict", hitrace__verdict_name(change->verdict));
  if (change->is_over) hitrace__json_bool(out, "over", true);
  hitrace__json_open(out, "before", '{');
  put_times(out, change->before);
  hitrace__json_open(out, "after", '{');
  put_times(out, change->after);
  hitrace__json_cause_changes(out, change->causes, change->cause_count,
                              "beforeNs", "afterNs");
  hitrace__put_char(out, '}');
}

static void put_unmatched(struct hitrace__output *out, const char *key,
                          const struct hitrace__routes *routes,
                          const struct hitrace__routes *others) {
  hitrace__json_open(out, key, '[');
  for (size_t at = 0; at < hitrace__route_count(routes); at++) {
    const struct hitrace__route *route = hitrace__route_at(routes, at);
    if (route->is_other || hitrace__route_named(others, route->name) != NULL)
      continue;
    hitrace__json_row(out);
    hitrace__json_name(out, "name", route->name);
    put_times(out, route);
  }
  hitrace__put_char(out, ']');
}

void hitrace__diff_json(struct hitrace__output *out,
                        const struct hitrace__diff *diff,
                        const struct hitrace__routes *before,
                        const struct hitrace__routes *after) {
  struct hitrace__output json = {0};
  hitrace__put(&json, "{\"routes\":[");
  for (size_t at = 0; at < diff->count; at++)
    put_change(&json, &diff->changes[at]);
  hitrace__put_char(&json, ']');
  put_unmatched(&json, "onlyBefore", before, after);
  put_unmatched(&json, "onlyAfter", after, before);
  hitrace__put_char(&json, '}');
  hitrace__put_indented(out, &json);
}
