/* Turns a reader's events into a queue of spans for a tracing backend.
 *
 *   reader -> open slices, gathering notes -> [hold] -> queue -> batch
 *
 * A query finds its chains in one of two ways. A survey reads the recording
 * once beforehand, which is exact. A follower has the hold instead.
 *
 * A checkpoint is the reader's position and what hitrace__sender_save writes.
 * It can be taken between any two calls, and counts encoded batches as sent.
 */
#ifndef HITRACE_READER_SEND_H
#define HITRACE_READER_SEND_H

#include "reader/analysis/questions/query.h"
#include "reader/send/send_batch.h"
#include "reader/stream/reader.h"

struct hitrace__send_options {
  struct hitrace__query query; /* it is copied */
  double sample;               /* from 0 to 1 */
  bool follow;
  /* For a follower: the quiet after which a chain is over, and the age at which
   * an open slice goes out as unfinished. */
  int64_t idle_ns, hung_ns;
  /* What hitrace__sender_save wrote, or empty. */
  struct hitrace__text owed, kept;
};

struct hitrace__send_counts {
  uint64_t queued;       /* spans, at present */
  uint64_t judged_early; /* chains, for lack of room */
  uint64_t orphan_ends;  /* in files that have overwritten events */
};

enum hitrace__send_progress {
  HITRACE__SEND_MORE,    /* call again */
  HITRACE__SEND_FULL,    /* the queue holds a batch */
  HITRACE__SEND_DRAINED, /* the reader has no more, for now */
  HITRACE__SEND_NO_MEMORY,
};

struct hitrace__sender;

/* Returns NULL when out of memory. */
struct hitrace__sender *hitrace__sender_new(
    const struct hitrace__send_options *options);
/* Safe after the reader has been closed. */
void hitrace__sender_free(struct hitrace__sender *sender);

/* Does a few milliseconds of the survey, with a reader of its own. */
enum hitrace__send_progress hitrace__sender_survey(
    struct hitrace__sender *sender, struct hitrace__reader *reader);

/* After the survey: says why, if the query ruled every chain out. That holds
 * recorded text: escape it. */
void hitrace__sender_put_why_none(struct hitrace__output *out,
                                  const struct hitrace__sender *sender);

/* Reads for a few milliseconds, or until `batch_spans` are queued. It must get
 * the same reader every time. */
enum hitrace__send_progress hitrace__sender_fill(struct hitrace__sender *sender,
                                                 struct hitrace__reader *reader,
                                                 size_t batch_spans);

/* Its spans are good while the reader is open. */
struct hitrace__span_list *hitrace__sender_queue(
    struct hitrace__sender *sender);

struct hitrace__send_counts hitrace__sender_counts(
    const struct hitrace__sender *sender);

/* `owed` gets the ids of what has been read and is open or queued. `kept` gets
 * the chains that were chosen and may go on. */
void hitrace__sender_save(const struct hitrace__sender *sender,
                          struct hitrace__output *owed,
                          struct hitrace__output *kept);

#endif
