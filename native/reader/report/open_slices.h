/* Follows the slices that are open, for their self time and for the list of
 * those that never end. It uses `slice->user[0]` and `[1]`. */
#ifndef HITRACE_READER_OPEN_SLICES_H
#define HITRACE_READER_OPEN_SLICES_H

#include "reader/base/array.h"
#include "reader/base/map.h"
#include "reader/model/event.h"
#include "reader/report/ranking.h"

struct hitrace__open_slices {
  struct hitrace__map covers; /* by slice id */
  /* By thread index: the id of the slice that it began last. */
  struct hitrace__array latest;
  /* Kept NO_END events, likeliest cause first. */
  struct hitrace__ranking unfinished;
  uint64_t lost_ends, crossed_ends;
  bool failed; /* out of memory */
};

void hitrace__open_slices_init(struct hitrace__open_slices *open);
void hitrace__open_slices_free(struct hitrace__open_slices *open);

void hitrace__open_slices_add(struct hitrace__open_slices *open,
                              struct hitrace__slice *slice);

/* Takes the event that closes a slice. Returns the slice's self time: the part
 * in which none of its children was open. A culprit is to blame for a death. */
uint64_t hitrace__open_slices_close(struct hitrace__open_slices *open,
                                    const struct hitrace__event *end,
                                    bool is_culprit);

/* NULL if it is not in the list. */
const struct hitrace__slice *hitrace__unfinished_slice(
    const struct hitrace__open_slices *open, uint64_t slice_id);

#endif
