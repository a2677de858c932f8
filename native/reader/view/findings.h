/* What the page opens on: the recording's totals, deaths, stalls and routes. It
 * is one JSON object, as js/tools/view/page/data/summary.d.ts has it. */
#ifndef HITRACE_READER_VIEW_FINDINGS_H
#define HITRACE_READER_VIEW_FINDINGS_H

#include "reader/analysis/deaths.h"
#include "reader/analysis/extent.h"
#include "reader/analysis/questions/routes.h"
#include "reader/view/cells.h"
#include "reader/view/chains.h"

/* All of these are finished. */
struct hitrace__findings {
  const struct hitrace__recording_extent *extent;
  const struct hitrace__routes *routes;
  const struct hitrace__stalls *stalls;
  const struct hitrace__deaths *deaths;
  const struct hitrace__page_rows *rows;
  const struct hitrace__cells *cells;
  struct hitrace__page_samples *samples; /* gains their stacks */
  struct hitrace__text omission;
};

void hitrace__put_findings(struct hitrace__sheet *sheet,
                           const struct hitrace__findings *findings);

#endif
