/* Finds the slowest and the failed chains. Nothing marks a chain's end, so one
 * is judged when it has nothing open and has long been quiet. */
#ifndef HITRACE_READER_REPORT_CHAINS_H
#define HITRACE_READER_REPORT_CHAINS_H

#include "reader/base/map.h"
#include "reader/report/ranking.h"

/* A chain is remembered until at least this many others have had an event. */
enum { HITRACE__REMEMBERED_CHAINS = 40000 };

struct hitrace__chains {
  struct hitrace__map recent, old;
  struct hitrace__ranking slowest, failures;
  int64_t origin_ns;
  bool failed; /* out of memory */
};

/* What a slice spent outside its children. `name` is a copy of the slice's that
 * lasts, or empty if there is none. */
struct hitrace__self_time {
  struct hitrace__text name;
  uint64_t ns;
};

void hitrace__chains_init(struct hitrace__chains *chains, int64_t origin_ns);
void hitrace__chains_free(struct hitrace__chains *chains);

/* `self` is read only if the event closes a slice. */
void hitrace__chains_take(struct hitrace__chains *chains,
                          const struct hitrace__event *event,
                          struct hitrace__self_time self);

/* After the last event: writes "slowest" and "failed". */
void hitrace__put_chains(struct hitrace__output *out,
                         struct hitrace__chains *chains);

#endif
