/* The report's totals by name, for slices and for counters. */
#ifndef HITRACE_READER_REPORT_TOTALS_H
#define HITRACE_READER_REPORT_TOTALS_H

#include "reader/base/name_table.h"
#include "reader/model/json.h"

/* Of slices, and of counters. Later ones are lumped together. */
enum { HITRACE__REPORT_NAMES = 5000 };

struct hitrace__totals {
  struct hitrace__name_table slice_names, counter_names;
  struct hitrace__array slices; /* by the name's number, then the lump */
  struct hitrace__map counters; /* by process and the name's number */
  uint64_t other_samples;
  bool failed; /* out of memory */
};

void hitrace__totals_init(struct hitrace__totals *totals);
void hitrace__totals_free(struct hitrace__totals *totals);

/* Adds a slice that has ended. Returns its name, good until the totals are
 * freed, or an empty text if it was lumped. */
struct hitrace__text hitrace__total_slice(struct hitrace__totals *totals,
                                          const struct hitrace__slice *slice,
                                          uint64_t self_ns);
void hitrace__total_counter(struct hitrace__totals *totals,
                            const struct hitrace__event *event);

/* Writes "slices", "counters" and "otherCounterSamples". */
void hitrace__put_totals(struct hitrace__output *out,
                         const struct hitrace__totals *totals);

#endif
