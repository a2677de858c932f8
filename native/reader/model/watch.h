/* What the events of common/watch.h say about an event loop. */
#ifndef HITRACE_READER_WATCH_H
#define HITRACE_READER_WATCH_H

#include "common/format.h"
#include "common/watch.h"
#include "reader/model/event.h"

enum hitrace__watched_kind {
  /* A later one with the same `tid` and `start_ns` replaces it. */
  HITRACE__WATCHED_STALL,
  /* At `end_ns`, all that was ready during earlier stalls has run. */
  HITRACE__WATCHED_CAUGHT_UP,
  HITRACE__WATCHED_SAMPLE,
  /* A turn of the loop of at least 2 ms, with any number of callbacks. */
  HITRACE__WATCHED_BUSY,
  HITRACE__WATCHED_GC,
};

/* hitrace__stack_of() gives the stack of a stall or sample. */
struct hitrace__watched {
  enum hitrace__watched_kind kind;
  /* The loop's thread, in the event's process. Another can write a stall. */
  uint32_t tid;
  int64_t start_ns, end_ns;
  uint64_t chain; /* 0 for none, or if not known */
  /* Parts of a stall: not run by the kernel, and collecting garbage. */
  uint64_t away_ns, gc_ns;
  bool ongoing; /* `end_ns` is only how far it had got */
  bool late;    /* the stack is that of a caller of the function that ran */
  bool excused; /* forget the stall: the kernel was not running the thread */
  struct hitrace__text name; /* of a collection; good until the next event */
};

/* False if the event is none of these. */
bool hitrace__read_watch(const struct hitrace__event *event,
                         struct hitrace__watched *out);

static inline bool hitrace__is_watch_event(const struct hitrace__event *event,
                                           enum hitrace__watch_event type) {
  return (int)event->type == (int)type - HITRACE__FIRST_EVENT;
}

/* Whether the slice is a pause of the garbage collector. It is in no chain. */
static inline bool hitrace__is_gc(const struct hitrace__slice *slice) {
  return !slice->async && slice->begin.detail == HITRACE__DETAIL_GC;
}

#endif
