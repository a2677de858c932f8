/* The table of routes and jobs, and a route's slow chains beside its typical
 * ones. */
#include <stdlib.h>

#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

const char *hitrace__route_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__route *route) {
  if (route->is_other) return "(all other names)";
  return hitrace__shown_title(terminal, route->name, hitrace__text_of(""));
}

void hitrace__draw_routes(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, size_t limit) {
  const size_t all = hitrace__route_count(report->routes);
  const size_t count = hitrace__at_most(all, 2 * limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__PROSE_COLUMN("NAME", 0),
                  HITRACE__NUMBER_COLUMN("COUNT", 0),
                  {"FAILED", HITRACE__NUMBER | HITRACE__OPTIONAL, HITRACE__RED},
                  HITRACE__NUMBER_COLUMN("P50", 0),
                  HITRACE__NUMBER_COLUMN("P99", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("MAX", HITRACE__OPTIONAL),
                  {"SLOWEST", HITRACE__OPTIONAL, HITRACE__CYAN},
                  {"TYPICAL", HITRACE__OPTIONAL, HITRACE__CYAN}},
  };
  /* The shared row comes last, and can hold most of the chains. */
  const struct hitrace__route *last =
      hitrace__route_at(report->routes, all - 1);
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__route *route =
        last->is_other && at == count - 1
            ? last
            : hitrace__route_at(report->routes, at);
    hitrace__cell(&table, hitrace__route_title(terminal, route));
    hitrace__cell(&table, hitrace__grouped(route->count).text);
    hitrace__cell(
        &table, route->failed != 0 ? hitrace__grouped(route->failed).text : "");
    hitrace__cell(&table, hitrace__duration(route->p50_ns).text);
    hitrace__cell(&table, hitrace__duration(route->p99_ns).text);
    hitrace__cell(&table, hitrace__duration(route->max_ns).text);
    hitrace__cell(&table, hitrace__chain_digits(route->slowest_chain).text);
    hitrace__cell(&table, route->count > 1
                              ? hitrace__chain_digits(route->typical_chain).text
                              : "");
  }
  hitrace__list_heading(terminal, "Routes and jobs", count, all,
                        "most total time first");
  hitrace__draw_table(&table);
}

const char *hitrace__shown_change(struct hitrace__terminal *terminal,
                                  int64_t ns) {
  const uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
  return hitrace__phrase(terminal, "%c%s", ns < 0 ? '-' : '+',
                         hitrace__duration(size).text);
}

void hitrace__draw_cause_changes(struct hitrace__terminal *terminal,
                                 const struct hitrace__cause_change *changes,
                                 size_t count, size_t limit,
                                 const char *from_title, const char *to_title) {
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__NUMBER_COLUMN("CHANGE", 0),
                  HITRACE__NUMBER_COLUMN(from_title, HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN(to_title, HITRACE__OPTIONAL),
                  HITRACE__PROSE_COLUMN("CAUSE", 0)},
  };
  for (size_t at = 0; at < hitrace__at_most(count, limit); at++) {
    const struct hitrace__cause_change *change = &changes[at];
    hitrace__styled_cell(&table, at == 0 ? HITRACE__BOLD : HITRACE__PLAIN,
                         hitrace__shown_change(terminal, change->delta_ns));
    hitrace__cell(&table, change->from_ns != 0
                              ? hitrace__duration(change->from_ns).text
                              : "-");
    hitrace__cell(&table, change->to_ns != 0
                              ? hitrace__duration(change->to_ns).text
                              : "-");
    hitrace__cell(&table, hitrace__shown_cause(terminal, change->cause));
  }
  hitrace__draw_table(&table);
}

static void draw_comparison(struct hitrace__terminal *terminal,
                            const struct hitrace__route *route,
                            const struct hitrace__comparison *comparison,
                            size_t limit) {
  hitrace__heading(terminal, "Slow beside typical",
                   hitrace__route_title(terminal, route));
  if (route->count < 2 || comparison->slow.count == 0 ||
      comparison->typical.count == 0) {
    hitrace__paragraph(terminal, HITRACE__PLAIN, HITRACE__GAP,
                       "too few to compare: %s",
                       hitrace__counted(route->count, "chain", NULL).text);
    return;
  }
  hitrace__paragraph(
      terminal, HITRACE__PLAIN, HITRACE__GAP,
      "On average the slowest %s took %s, and the middle %s took %s",
      hitrace__grouped(comparison->slow.count).text,
      hitrace__duration(comparison->slow.mean_ns).text,
      hitrace__grouped(comparison->typical.count).text,
      hitrace__duration(comparison->typical.mean_ns).text);
  hitrace__draw_cause_changes(terminal, comparison->causes,
                              comparison->cause_count, limit, "TYPICAL",
                              "SLOW");
}

void hitrace__draw_comparisons(struct hitrace__terminal *terminal,
                               const struct hitrace__report *report,
                               size_t limit) {
  if (!report->compares_slowest) return;
  const size_t count =
      hitrace__at_most(hitrace__route_count(report->routes), limit / 2);
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__route *route = hitrace__route_at(report->routes, at);
    struct hitrace__comparison comparison = {0};
    if (hitrace__compare_slowest(report->routes, route, &comparison)) {
      draw_comparison(terminal, route, &comparison, limit);
    } else {
      terminal->out.failed = true;
    }
    free(comparison.causes);
  }
}
