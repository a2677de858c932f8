/* A copy of an event, and of its slice, that lasts as long as the reader. */
#ifndef HITRACE_READER_KEPT_H
#define HITRACE_READER_KEPT_H

#include "reader/analysis/chains.h"

/* For a message, or an event that closes a slice. free() the result. Returns
 * NULL when out of memory. */
struct hitrace__event *hitrace__keep(const struct hitrace__event *event);

/* Keeps the event for which hitrace__chains_take gave `row`, unless that is
 * NULL. Returns false when out of memory. */
bool hitrace__keep_row(struct hitrace__array *kept, struct hitrace__row *row,
                       const struct hitrace__event *event);
void hitrace__free_kept(struct hitrace__array *kept);

static inline const struct hitrace__event *hitrace__row_event(
    const struct hitrace__row *row) {
  return (const struct hitrace__event *)(uintptr_t)row->user;
}

#endif
