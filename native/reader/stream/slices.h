/* Pairs begins with ends, and keeps the slices that are open. */
#ifndef HITRACE_READER_SLICES_H
#define HITRACE_READER_SLICES_H

#include "reader/stream/spans.h"

struct hitrace__slices {
  struct slice *all;
  struct slice *given_up;
  struct slice *closed;      /* by the latest event, which still shows it */
  struct hitrace__map async; /* to the newest struct slice * that matches */
  size_t count, text_bytes;
  struct hitrace__annotation_pool annotations;
  uint64_t begun;
  bool find_parents;
  struct hitrace__spans spans;
};

void hitrace__slices_init(struct hitrace__slices *slices, bool find_parents);
void hitrace__slices_free(struct hitrace__slices *slices);

/* Sets the event's slice and parent. `stack` is its writer's, and
 * `process_list` its process's. Returns false when out of memory. */
bool hitrace__slices_take(struct hitrace__slices *slices,
                          struct hitrace__event *event, struct slice **stack,
                          struct slice **process_list);

/* For a CONTEXT record. Returns false when out of memory. */
bool hitrace__slices_note(struct hitrace__slices *slices,
                          const struct hitrace__read_id *id,
                          const struct slice *stack);

/* Frees the slice that the previous event closed. */
void hitrace__slices_release(struct hitrace__slices *slices);

bool hitrace__slices_over_limit(const struct hitrace__slices *slices);

/* Queues a NO_END for an open slice. */
void hitrace__slices_give_up(struct hitrace__slices *slices,
                             struct slice *slice, enum hitrace__outcome outcome,
                             int64_t end_ns, bool seen);

/* Fills in the next queued NO_END, if there is one. */
bool hitrace__slices_next_no_end(struct hitrace__slices *slices,
                                 struct hitrace__event *event);

#endif
