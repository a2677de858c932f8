/* A chain's name, duration and outcome, worked out one event at a time. Every
 * command takes them from here. chains.h keeps one for each chain, and adds the
 * causes. */
#ifndef HITRACE_READER_SUMMARY_H
#define HITRACE_READER_SUMMARY_H

#include "reader/base/label.h"
#include "reader/model/event.h"

/* How the chain's work went. The worse outweighs the better. */
enum hitrace__status {
  HITRACE__STATUS_OK,
  HITRACE__STATUS_CANCELLED, /* its root was called off, which is no failure */
  HITRACE__STATUS_RECOVERED, /* a slice failed, but not its root */
  HITRACE__STATUS_FAILED,    /* its root failed */
};

/* "ok", "cancelled", "recovered" or "failed". */
const char *hitrace__status_name(enum hitrace__status status);

/* Zero is a chain before its first event. It is true of the events so far. */
struct hitrace__summary {
  int64_t first_ns, last_ns;
  uint64_t root_id; /* its first slice, or 0 */
  /* What `begin` called it, or else the name of its root. */
  struct hitrace__label *name;
  struct hitrace__label *path; /* the root's `url.path` */
  /* If FAILED: the error that ended it, and the slice where that arose. If
   * RECOVERED: its last failure. */
  struct hitrace__label *error, *failed_slice;
  uint64_t failed_slice_id;
  uint32_t slices, open;
  /* ENDED, unless a slice has no end: RUNNING outweighs UNFINISHED, which
   * outweighs END_LOST. */
  enum hitrace__outcome outcome;
  enum hitrace__status status;
  bool cut_off; /* its thread or process ended with one of its slices open */
  bool named;   /* no later event changes `name` */
  /* Private. */
  bool failure_is_latest;
  uint64_t root_parent_id;
  int64_t failed_ns;
};

/* The chain that an event counts under, or 0 for none. Outside a chain, a slice
 * and those inside it count as one, so that they too can be chosen. */
static inline uint64_t hitrace__summary_key(
    const struct hitrace__event *event) {
  const struct hitrace__read_id *id = hitrace__event_id(event);
  if (id->valid) return id->chain;
  return event->slice != NULL ? event->slice->trace.low : 0;
}

/* Only slices, log lines and app events make a chain, or make it longer. */
static inline bool hitrace__is_summarised(const struct hitrace__event *event) {
  return event->slice != NULL || hitrace__is_message(event);
}

/* Give it every event of the chain, in order. It ignores those that are not
 * summarised. Running out of memory sets `labels->failed`. */
void hitrace__summary_take(struct hitrace__summary *summary,
                           struct hitrace__labels *labels,
                           const struct hitrace__event *event);
void hitrace__summary_free(struct hitrace__summary *summary);

static inline uint64_t hitrace__summary_ns(
    const struct hitrace__summary *summary) {
  return hitrace__elapsed(summary->first_ns, summary->last_ns);
}

/* What `--failed` chooses. */
static inline bool hitrace__went_wrong(const struct hitrace__summary *summary) {
  return summary->status >= HITRACE__STATUS_RECOVERED || summary->cut_off;
}

/* For a closed slice: whether its thread or process ended first. A recording
 * that stops cuts nothing off. */
bool hitrace__is_cut_off(const struct hitrace__slice *slice);

#endif
