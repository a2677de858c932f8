/* What makes a chain worth sending. One that meets any criterion is. */
#ifndef HITRACE_READER_SEND_CRITERIA_H
#define HITRACE_READER_SEND_CRITERIA_H

#include "reader/send/send_span.h"

struct hitrace__criteria {
  int64_t slower_than_ns; /* negative for no such criterion */
  bool failed;
  double sample; /* from 0 to 1, which sends everything */
};

/* From a chain's first event to its last. Zero is before any. */
struct hitrace__extent {
  int64_t first_ns, last_ns;
};

/* The chain that an event counts under, or 0 for none. Outside a chain, a
 * slice and those inside it count as one. */
uint64_t hitrace__chain_key(const struct hitrace__event *event);

bool hitrace__is_sampled(const struct hitrace__criteria *criteria,
                         uint64_t chain);

/* Whether it takes more than its id to judge a chain. */
bool hitrace__must_watch(const struct hitrace__criteria *criteria);

bool hitrace__is_slow(const struct hitrace__criteria *criteria,
                      struct hitrace__extent extent);

/* Adds the event to its chain's extent. True if the chain is now known to be
 * slow or failed, which no later event can undo. */
bool hitrace__watch(const struct hitrace__criteria *criteria,
                    struct hitrace__extent *extent,
                    const struct hitrace__event *event);

#endif
