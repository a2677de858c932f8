/* Finds the slice that an event belongs under. It is the one that began last
 * of these:
 *
 *   - the innermost sync slice of the same chain on the event's thread;
 *   - the newest open async slice of its span, unless the event begins another
 *     such, since two that merely overlap are siblings;
 *   - the newest slice that is open in an ancestor span, and was already when
 *     the span was first used;
 *   - the span's anchor: the slice that it, or its nearest ancestor, was made
 *     for, made in or linked to. That one counts even after it has ended.
 *
 * Functions that return bool return false when out of memory.
 */
#ifndef HITRACE_READER_SPANS_H
#define HITRACE_READER_SPANS_H

#include "reader/base/array.h"
#include "reader/stream/slice_list.h"

struct hitrace__spans {
  /* A span that is used moves to `recent`. When that is full, `old` goes. */
  struct hitrace__map recent, old;
  struct hitrace__array path;
};

void hitrace__spans_init(struct hitrace__spans *spans);
void hitrace__spans_free(struct hitrace__spans *spans);

/* Keeps the table bounded. `all` is the newest open slice. */
bool hitrace__spans_forget_old(struct hitrace__spans *spans, struct slice *all);

/* The innermost slice on `stack` that is in the same chain, or also in none. */
const struct slice *hitrace__enclosing(const struct slice *stack,
                                       const struct hitrace__read_id *id);

/* For a CONTEXT record, with the stack of the thread that wrote it. */
bool hitrace__spans_note(struct hitrace__spans *spans,
                         const struct hitrace__read_id *id,
                         const struct slice *stack);

/* For an event that is no part of a slice. `order` is the latest slice's. */
bool hitrace__spans_place(struct hitrace__spans *spans,
                          struct hitrace__event *event,
                          const struct slice *stack, uint64_t order);

bool hitrace__spans_open(struct hitrace__spans *spans, struct slice *slice,
                         const struct slice *stack);
void hitrace__spans_close(struct hitrace__spans *spans, struct slice *slice);

#endif
