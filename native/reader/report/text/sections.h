/* The parts of `hitrace report`. Each draws up to `limit` rows, and nothing if
 * it has nothing to say. */
#ifndef HITRACE_READER_SECTIONS_H
#define HITRACE_READER_SECTIONS_H

#include "reader/report/layout/table.h"
#include "reader/report/report.h"

/* No limit, and one that can still be doubled. */
enum { HITRACE__ALL_ROWS = INT32_MAX };

typedef void hitrace__section(struct hitrace__terminal *terminal,
                              const struct hitrace__report *report,
                              size_t limit);

hitrace__section hitrace__draw_deaths, hitrace__draw_stalls;
hitrace__section hitrace__draw_unfinished, hitrace__draw_failed,
    hitrace__draw_slowest;
hitrace__section hitrace__draw_routes, hitrace__draw_comparisons;
hitrace__section hitrace__draw_slice_totals, hitrace__draw_counters;

/* A cause's mean time in two groups of chains, for up to `limit` causes. */
void hitrace__draw_cause_changes(struct hitrace__terminal *terminal,
                                 const struct hitrace__cause_change *changes,
                                 size_t count, size_t limit,
                                 const char *from_title, const char *to_title);

/* With its sign, as in "+4.20 ms". */
const char *hitrace__shown_change(struct hitrace__terminal *terminal,
                                  int64_t ns);

const char *hitrace__route_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__route *route);

static inline size_t hitrace__at_most(size_t count, size_t limit) {
  return count < limit ? count : limit;
}

#define HITRACE__CHAIN_COLUMN \
  { "CHAIN", 0, HITRACE__CYAN }
#define HITRACE__NUMBER_COLUMN(title, traits) \
  { title, HITRACE__NUMBER | (traits), HITRACE__PLAIN }
#define HITRACE__PROSE_COLUMN(title, traits) \
  { title, HITRACE__PROSE | (traits), HITRACE__PLAIN }

#endif
