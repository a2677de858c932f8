/* Keeps the slices whose details a report can come to show. A chain is judged
 * long after its slices have passed, so they are chosen on their own merits,
 * and a chain in the report can lack them. */
#ifndef HITRACE_READER_NOTABLE_H
#define HITRACE_READER_NOTABLE_H

#include "reader/model/event.h"
#include "reader/report/ranking.h"

enum hitrace__merit {
  HITRACE__MOST_SELF_TIME,
  HITRACE__LONGEST_ROOTS,
  HITRACE__LATEST_FAILURES,
  /* Failed roots, and the failures under them, which recovered ones must not
   * push out. */
  HITRACE__LATEST_FAILED_ROOTS,
  HITRACE__LATEST_FATAL_FAILURES,
  HITRACE__MERIT_COUNT,
};

struct hitrace__notable {
  struct hitrace__ranking by[HITRACE__MERIT_COUNT]; /* of kept events */
  uint64_t failures;
};

void hitrace__notable_init(struct hitrace__notable *notable);
/* Returns false if memory ever ran out. */
bool hitrace__notable_is_whole(const struct hitrace__notable *notable);
void hitrace__notable_free(struct hitrace__notable *notable);

/* Give it each event that closes a slice. */
void hitrace__notable_take(struct hitrace__notable *notable,
                           const struct hitrace__event *end, uint64_t self_ns);

/* These return NULL if the slice was not kept. */
const struct hitrace__slice *hitrace__notable_slice(
    const struct hitrace__notable *notable, uint64_t chain, uint64_t slice_id);
/* The chain's slice with the most self time. */
const struct hitrace__slice *hitrace__heaviest_slice(
    const struct hitrace__notable *notable, uint64_t chain);

#endif
