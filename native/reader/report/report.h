/* Gathers what `hitrace report` shows, in one pass and in bounded memory. The
 * folders text/ and json/ render it. docs/reference/report.md has its limits.
 */
#ifndef HITRACE_READER_REPORT_H
#define HITRACE_READER_REPORT_H

#include "reader/analysis/deaths.h"
#include "reader/analysis/extent.h"
#include "reader/analysis/questions/routes.h"
#include "reader/analysis/stalls.h"
#include "reader/report/notable.h"
#include "reader/report/open_slices.h"
#include "reader/report/totals.h"

/* A chain in one of the report's lists. */
struct hitrace__listed_chain {
  uint64_t id;
  struct hitrace__summary summary;
  struct hitrace__cause cause; /* its largest; its time is 0 if it has none */
  struct hitrace__heaviest_slice heaviest;
};

struct hitrace__report {
  const struct hitrace__reader *reader;
  struct hitrace__recording_extent extent;
  /* Events from the program, beside those from watching its event loop. */
  bool has_markers;
  struct hitrace__open_slices open;
  struct hitrace__totals totals;
  struct hitrace__notable notable;
  struct hitrace__stacks stacks;
  struct hitrace__stalls stalls;
  struct hitrace__deaths deaths;
  struct hitrace__chains *chains;
  struct hitrace__routes *routes;
  bool compares_slowest; /* each route's slowest with its typical chains */
  struct hitrace__ranking slowest, failed; /* of listed chains */
  uint64_t recovered;                      /* among the failed */
};

/* The reader must outlive it. Returns NULL when out of memory. */
struct hitrace__report *hitrace__report_new(
    const struct hitrace__reader *reader, bool compares_slowest);
void hitrace__report_free(struct hitrace__report *report);

/* Give it every event. `context` is a struct hitrace__report. */
void hitrace__report_take(void *context, const struct hitrace__event *event);

/* After the last event. Returns false if memory ever ran out. */
bool hitrace__report_finish(struct hitrace__report *report);

#endif
