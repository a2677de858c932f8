/* Reads recordings as one stream of events in time order, with slices paired.
 *
 *   struct hitrace__reader *reader = hitrace__reader_open(paths, n, &options);
 *   const struct hitrace__event *event;
 *   while ((event = hitrace__reader_next(reader)) != NULL) {
 *     if (hitrace__closes_slice(event)) use(event->slice);
 *   }
 *   hitrace__reader_close(reader);
 *
 * Files can be live, wrapping or damaged. One thread at a time uses a reader.
 */
#ifndef HITRACE_READER_READER_H
#define HITRACE_READER_READER_H

#include "reader/base/output.h"
#include "reader/model/event.h"
#include "reader/stream/reader_types.h"

enum {
  /* A long job returns after this many, so that progress can be shown. */
  HITRACE__STEP_EVENTS = 100000,
};

struct hitrace__reader;

/* Each path is a recording's directory or one of its files. Trouble with them
 * becomes problems. Returns NULL and sets errno to ENOMEM, or to EINVAL for a
 * position that we did not write. */
struct hitrace__reader *hitrace__reader_open(
    const char *const *paths, size_t path_count,
    const struct hitrace__read_options *options);

void hitrace__reader_close(struct hitrace__reader *reader);

/* Call it before the first event. */
void hitrace__reader_filter(struct hitrace__reader *reader,
                            const struct hitrace__filter *filter);

/* Whether the filter leaves out any chain, and whether it passes this one. */
bool hitrace__reader_chooses_chains(const struct hitrace__reader *reader);
bool hitrace__reader_wants(const struct hitrace__reader *reader,
                           uint64_t chain);

/* Whether an event passed only because of `all_watch`. It can explain the
 * chosen chains, but is not itself counted or shown. */
bool hitrace__is_background(const struct hitrace__reader *reader,
                            const struct hitrace__event *event);

/* Returns the next event, good until the next call, or NULL if there is none
 * (when following: none until the next refresh). */
const struct hitrace__event *hitrace__reader_next(
    struct hitrace__reader *reader);

/* For a caller that must not be kept waiting by the filter: looks at one event
 * only, and sets `*event` to NULL if it does not pass. False if there is none.
 */
bool hitrace__reader_step(struct hitrace__reader *reader,
                          const struct hitrace__event **event);

/* When following: after the events at hand, looks for new files, new events and
 * dead processes. The last few milliseconds of live files wait for the next
 * refresh, so that threads merge in order. With `last` nothing waits, the open
 * slices of live processes get NO_END, and there can be no further refresh. */
void hitrace__reader_refresh(struct hitrace__reader *reader, bool last);

/* Writes the position after the latest event, as ASCII text: for each file and
 * writer, a chunk's sequence and an offset. */
void hitrace__reader_save(const struct hitrace__reader *reader,
                          struct hitrace__output *out);

/* These lists only grow. Problems can turn up at any point of a read. */
struct hitrace__overview hitrace__reader_overview(
    const struct hitrace__reader *reader);
const struct hitrace__source *hitrace__reader_source(
    const struct hitrace__reader *reader, size_t index);
const struct hitrace__problem *hitrace__reader_problem(
    const struct hitrace__reader *reader, size_t index);

#endif
