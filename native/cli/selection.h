/* Some recordings, and the part of them that the options choose. */
#ifndef HITRACE_CLI_SELECTION_H
#define HITRACE_CLI_SELECTION_H

#include "cli/option_values.h"
#include "cli/recordings.h"
#include "reader/analysis/questions/choice.h"
#include "reader/report/report.h"

/* --name, --where, --slower-than and --failed. */
extern const struct hitrace__option hitrace__query_options[];
/* --chain, --from and --to. */
extern const struct hitrace__option hitrace__range_options[];

/* It must stay in place. */
struct hitrace__selection {
  struct hitrace__call *call;
  struct hitrace__paths paths;
  const char *label;       /* the options as they were typed, or "" */
  const char *typed_chain; /* or NULL */
  uint64_t chain;
  struct hitrace__typed_time from, to;
  struct hitrace__query query;
  struct hitrace__choice *choice;
  const struct hitrace__map *chosen; /* NULL without a query */
};

/* Checks the options, finds the recordings if there are no `paths`, and reads
 * them if it takes that to choose. Free the selection either way. */
int hitrace__select(struct hitrace__selection *selection,
                    struct hitrace__call *call, struct hitrace__paths paths,
                    const char *typed_chain);
void hitrace__selection_free(struct hitrace__selection *selection);

/* The same for a command whose words are all paths. */
int hitrace__select_words(struct hitrace__selection *selection,
                          struct hitrace__call *call);

enum hitrace__reading {
  HITRACE__READ_PLAINLY = 0,
  HITRACE__WITHOUT_PARENTS = 1,
  /* Stalls and pauses of other chains pass too, as they can be causes. */
  HITRACE__WITH_CAUSES = 2,
};

/* Opens a reader that passes only the selection. */
int hitrace__open_selection(const struct hitrace__selection *selection,
                            enum hitrace__reading how,
                            struct hitrace__reader **reader);

/* Says that the selection has no `what`, which for a chain is a failure. */
int hitrace__say_empty(const struct hitrace__selection *selection,
                       const char *what);

/* Gives each of the reader's events to `take`, and shows the progress. */
void hitrace__read_through(struct hitrace__reader *reader, const char *label,
                           void (*take)(void *, const struct hitrace__event *),
                           void *context);

/* Reads them into a report. Returns NULL when out of memory. */
struct hitrace__report *hitrace__read_report(struct hitrace__reader *reader,
                                             bool compares_slowest);

#endif
