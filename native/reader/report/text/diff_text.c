#include "reader/report/text/diff_text.h"

#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

enum { ROWS = 20, EXPLAINED = 5, CAUSES = 4 };

static const struct {
  const char *words;
  enum hitrace__style style;
} verdicts[] = {
    [HITRACE__VERDICT_SLOWER] = {"slower", HITRACE__RED},
    [HITRACE__VERDICT_SLOWER_TAIL] = {"slower tail", HITRACE__YELLOW},
    [HITRACE__VERDICT_NOISE] = {"within noise", HITRACE__DIM},
    [HITRACE__VERDICT_TOO_FEW] = {"too few", HITRACE__DIM},
    [HITRACE__VERDICT_FASTER] = {"faster", HITRACE__CYAN},
};

const char *hitrace__shown_growth(struct hitrace__terminal *terminal,
                                  const struct hitrace__route_change *change) {
  const int64_t ns = change->delta_ns;
  const uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
  return hitrace__phrase(terminal, "%c%s", ns < 0 ? '-' : '+',
                         hitrace__share(size, change->before->p50_ns).text);
}

static const char *from_to(struct hitrace__terminal *terminal,
                           struct hitrace__words from,
                           struct hitrace__words to) {
  return hitrace__phrase(terminal, "%s → %s", from.text, to.text);
}

static void draw_changes(struct hitrace__terminal *terminal,
                         const struct hitrace__diff *diff, size_t limit) {
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__PROSE_COLUMN("NAME", 0),
                  {"VERDICT", 0, HITRACE__PLAIN},
                  HITRACE__NUMBER_COLUMN("CHANGE", 0),
                  {"FAILED", HITRACE__NUMBER | HITRACE__OPTIONAL, HITRACE__RED},
                  HITRACE__NUMBER_COLUMN("P50", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("P99", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("COUNT", HITRACE__OPTIONAL)},
  };
  const size_t count = hitrace__at_most(diff->count, limit);
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__route_change *change = &diff->changes[at];
    const struct hitrace__route *before = change->before;
    const struct hitrace__route *after = change->after;
    hitrace__cell(&table, hitrace__route_title(terminal, after));
    hitrace__styled_cell(&table, verdicts[change->verdict].style,
                         verdicts[change->verdict].words);
    hitrace__cell(&table, hitrace__shown_growth(terminal, change));
    hitrace__cell(
        &table,
        before->failed + after->failed == 0
            ? ""
            : from_to(terminal, hitrace__share(before->failed, before->count),
                      hitrace__share(after->failed, after->count)));
    hitrace__cell(&table, from_to(terminal, hitrace__duration(before->p50_ns),
                                  hitrace__duration(after->p50_ns)));
    hitrace__cell(&table, from_to(terminal, hitrace__duration(before->p99_ns),
                                  hitrace__duration(after->p99_ns)));
    hitrace__cell(&table, from_to(terminal, hitrace__grouped(before->count),
                                  hitrace__grouped(after->count)));
  }
  hitrace__list_heading(terminal, "Routes and jobs", count, diff->count,
                        "worst first");
  hitrace__draw_table(&table);
}

static void draw_tally(struct hitrace__terminal *terminal,
                       const struct hitrace__diff *diff) {
  uint64_t counts[sizeof verdicts / sizeof *verdicts] = {0};
  for (size_t at = 0; at < diff->count; at++)
    counts[diff->changes[at].verdict]++;
  const char *tally = "";
  for (size_t at = 0; at < sizeof counts / sizeof *counts; at++) {
    if (counts[at] == 0) continue;
    tally = hitrace__joined(
        terminal, tally, ", ",
        hitrace__phrase(terminal, "%s %s", hitrace__grouped(counts[at]).text,
                        verdicts[at].words));
  }
  hitrace__paragraph(terminal, HITRACE__BOLD, 0, "%s in both recordings: %s",
                     hitrace__counted(diff->count, "route", NULL).text, tally);
  if (counts[HITRACE__VERDICT_TOO_FEW] == 0) return;
  hitrace__paragraph(terminal, HITRACE__DIM, 0,
                     "Too few requests cannot show a change: record at least "
                     "%s of a route on each side",
                     hitrace__grouped(diff->enough_chains).text);
}

static void draw_reasons(struct hitrace__terminal *terminal,
                         const struct hitrace__diff *diff, bool all) {
  for (size_t at = 0, drawn = 0; at < diff->count && (all || drawn < EXPLAINED);
       at++) {
    const struct hitrace__route_change *change = &diff->changes[at];
    if (change->verdict == HITRACE__VERDICT_NOISE ||
        change->verdict == HITRACE__VERDICT_TOO_FEW)
      continue;
    drawn++;
    hitrace__heading(terminal, hitrace__route_title(terminal, change->after),
                     change->verdict == HITRACE__VERDICT_SLOWER_TAIL
                         ? "what changed in its slowest twentieth"
                         : "what changed in a typical request");
    hitrace__draw_cause_changes(terminal, change->causes, change->cause_count,
                                all ? HITRACE__ALL_ROWS : CAUSES, "BEFORE",
                                "AFTER");
  }
}

static void draw_unmatched(struct hitrace__terminal *terminal,
                           const char *title,
                           const struct hitrace__routes *routes,
                           const struct hitrace__routes *others, size_t limit) {
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__PROSE_COLUMN("NAME", 0),
                  HITRACE__NUMBER_COLUMN("COUNT", 0),
                  HITRACE__NUMBER_COLUMN("P50", 0)},
  };
  size_t count = 0;
  for (size_t at = 0; at < hitrace__route_count(routes); at++) {
    const struct hitrace__route *route = hitrace__route_at(routes, at);
    if (route->is_other || hitrace__route_named(others, route->name) != NULL ||
        ++count > limit)
      continue;
    hitrace__cell(&table, hitrace__route_title(terminal, route));
    hitrace__cell(&table, hitrace__grouped(route->count).text);
    hitrace__cell(&table, hitrace__duration(route->p50_ns).text);
  }
  if (count == 0) return;
  hitrace__list_heading(terminal, title, hitrace__at_most(count, limit), count,
                        "most total time first");
  hitrace__draw_table(&table);
}

void hitrace__draw_diff(struct hitrace__terminal *terminal,
                        const struct hitrace__diff *diff,
                        const struct hitrace__routes *before,
                        const struct hitrace__routes *after, bool all) {
  if (diff->count == 0) {
    hitrace__paragraph(terminal, HITRACE__BOLD, 0, "Nothing to compare");
  } else {
    draw_tally(terminal, diff);
    draw_changes(terminal, diff, all ? HITRACE__ALL_ROWS : ROWS);
    draw_reasons(terminal, diff, all);
  }
  const size_t limit = all ? HITRACE__ALL_ROWS : EXPLAINED;
  draw_unmatched(terminal, "Only before", before, after, limit);
  draw_unmatched(terminal, "Only after", after, before, limit);
}
