/* What send.c and send_events.c share. */
#ifndef HITRACE_READER_SEND_STATE_H
#define HITRACE_READER_SEND_STATE_H

#include "reader/send/send.h"
#include "reader/send/send_hold.h"

struct hitrace__open_span {
  const struct hitrace__process *process;
  struct hitrace__trace_id trace;
  struct hitrace__span_link follows;
  struct hitrace__span_list notes;
  bool due;
};

struct hitrace__sender {
  struct hitrace__criteria criteria;
  struct hitrace__span_maker maker;
  struct hitrace__map open; /* slice id to hitrace__open_span */
  size_t note_bytes;        /* in all of those */
  struct hitrace__span_list queue;
  /* Ids from the checkpoint, until we have read their events again. */
  struct hitrace__map owed;
  /* By chain: its foreign trace id, and the span that it began inside. */
  struct hitrace__recent foreign_traces, origins;

  bool holds;
  struct hitrace__hold hold;
  /* The survey's: the extents of undecided chains, and the chosen chains. */
  struct hitrace__recent extents;
  struct hitrace__map chosen;

  uint64_t orphan_ends;
  bool failed; /* memory ran out */
};

void hitrace__sender_take(struct hitrace__sender *sender,
                          const struct hitrace__event *event);

#endif
