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

enum {
  /* A long job returns after this many, so that progress can be shown. */
  HITRACE__STEP_EVENTS = 100000,
};

/* Zero gives the defaults. */
struct hitrace__read_options {
  /* Saves time: `parent_id` stays 0. */
  bool skip_parents;
  /* Expect more: see hitrace__reader_refresh. The slices of a live process
   * stay open, and a missing or empty directory is no problem. */
  bool follow;
  /* What hitrace__reader_save wrote. Reading still starts at the oldest event,
   * which rebuilds open slices and parents, but events up to the position
   * have `seen` set. */
  struct hitrace__text position;
};

/* A slice passes whole or not at all: by its begin's chain, and if any of it
 * is in the range. */
struct hitrace__filter {
  bool by_chain;
  uint64_t chain;
  int64_t from_ns, to_ns; /* inclusive; INT64_MIN and INT64_MAX for no limit */
};

struct hitrace__overview {
  int64_t started_ns; /* when the first file was started */
  /* Add it to a time to get Unix time that never steps. */
  int64_t wall_offset_ns;
  uint64_t events_read; /* before the filter */
  uint64_t events_passed;
  uint64_t events_total;
  /* Ends whose begin is missing, among the events read. */
  uint64_t orphan_ends;
  /* Memory ran out, so the stream ended early. There is a problem for it. */
  bool failed;
  size_t source_count, problem_count;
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
