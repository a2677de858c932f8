/* The report's totals by name, for slices and for counters. */
#ifndef HITRACE_READER_TOTALS_H
#define HITRACE_READER_TOTALS_H

#include "reader/base/histogram.h"
#include "reader/base/name_table.h"
#include "reader/model/event.h"

/* Of slices, and of counters. Later ones are lumped together. */
enum { HITRACE__REPORT_NAMES = 5000 };

struct hitrace__slice_total {
  uint32_t number; /* of its name, or HITRACE__REPORT_NAMES for the lump */
  struct hitrace__text name;
  uint64_t total_ns, self_ns, failed;
  struct hitrace__histogram durations;
  struct hitrace__event *slowest; /* kept */
};

struct hitrace__counter_sample {
  bool is_real;
  union {
    int64_t integer;
    double real;
  };
};

struct hitrace__counter_total {
  struct hitrace__text name;
  const struct hitrace__process *process;
  uint64_t count;
  struct hitrace__counter_sample min, max, last;
};

struct hitrace__totals {
  struct hitrace__name_table slice_names, counter_names;
  struct hitrace__array slices, counters;
  /* From a process and the number of a name, to 1 more than its index. */
  struct hitrace__map counter_places;
  uint64_t other_samples;
  bool failed; /* out of memory */
};

void hitrace__totals_init(struct hitrace__totals *totals);
void hitrace__totals_free(struct hitrace__totals *totals);

/* Takes the end of a slice. */
void hitrace__total_slice(struct hitrace__totals *totals,
                          const struct hitrace__event *end, uint64_t self_ns);
void hitrace__total_counter(struct hitrace__totals *totals,
                            const struct hitrace__event *event);

/* After the last event: sorts slices by self time, and counters by name. */
void hitrace__totals_finish(struct hitrace__totals *totals);

#endif
