/* Reads the values of options, and refuses a wrong one with an example. Where
 * the option was not given, each leaves its result alone. */
#ifndef HITRACE_CLI_OPTION_VALUES_H
#define HITRACE_CLI_OPTION_VALUES_H

#include "cli/call.h"
#include "cli/chain_id.h"
#include "reader/analysis/questions/query.h"

/* Only 0 goes without a unit: some would mean 250 as milliseconds, and some as
 * seconds. */
int hitrace__duration_option(const struct hitrace__call *call, const char *name,
                             uint64_t *ns);

/* Zero is none. */
struct hitrace__typed_time {
  bool is_given, is_date;
  int64_t ns; /* Unix time, or else from the start of the recording */
};

int hitrace__time_option(const struct hitrace__call *call, const char *name,
                         struct hitrace__typed_time *time);

/* "20%" is 0.2. */
int hitrace__percentage_option(const struct hitrace__call *call,
                               const char *name, double *share);

/* From --name, --where, --slower-than and --failed. */
int hitrace__query_of(const struct hitrace__call *call,
                      struct hitrace__query *query);

int hitrace__id_in(const struct hitrace__call *call, const char *text,
                   struct hitrace__typed_id *id);

#endif
