/* The members of a report that are tables by name. */
#ifndef HITRACE_READER_TOTALS_JSON_H
#define HITRACE_READER_TOTALS_JSON_H

#include "reader/analysis/questions/routes.h"
#include "reader/report/totals.h"

/* "routes". */
void hitrace__json_routes(struct hitrace__output *out,
                          const struct hitrace__routes *routes,
                          bool compares_slowest);
/* "slices", "counters" and "otherCounterSamples". */
void hitrace__json_totals(struct hitrace__output *out,
                          const struct hitrace__totals *totals);

#endif
