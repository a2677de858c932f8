/* Makes spans of events, and routes them to the hold or the queue. */
#ifndef HITRACE_READER_SEND_EVENTS_H
#define HITRACE_READER_SEND_EVENTS_H

#include "reader/analysis/chains.h"
#include "reader/analysis/deaths.h"
#include "reader/send/send_choice.h"
#include "reader/send/send_hold.h"
#include "reader/send/slice_span.h"

struct hitrace__open_span {
  struct hitrace__slice *slice;
  struct hitrace__trace_id trace;
  struct hitrace__span_link follows;
  struct hitrace__span_list notes;
  bool due;
  bool was_hanging; /* and has gone out as unfinished */
};

/* A checkpoint's `owed` has this for a slice that has gone out as unfinished.
 */
static inline uint64_t hitrace__hanging_key(uint64_t slice_id) {
  return ~slice_id;
}

struct hitrace__sender {
  struct hitrace__send_choice choice;
  struct hitrace__span_maker maker;
  struct hitrace__map open; /* slice id to hitrace__open_span */
  size_t note_bytes;        /* in all of those */
  struct hitrace__span_list queue;
  /* Ids from the checkpoint, until we have read their events again. */
  struct hitrace__map owed;
  /* By chain: its foreign trace id, and the span that it began inside. */
  struct hitrace__recent foreign_traces, origins;
  struct hitrace__hold hold;
  struct hitrace__stacks stacks;
  struct hitrace__deaths deaths;
  struct hitrace__chains *chains; /* for the roots' causes */
  int64_t hung_ns;                /* negative unless it follows */

  uint64_t orphan_ends;
  bool failed; /* memory ran out */
};

void hitrace__sender_take(struct hitrace__sender *sender,
                          const struct hitrace__event *event);

/* When the reader has caught up: sends the slices that have been open too long.
 */
void hitrace__send_hanging(struct hitrace__sender *sender);

#endif
