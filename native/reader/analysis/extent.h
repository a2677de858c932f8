/* How long a recording is, and how much it holds. */
#ifndef HITRACE_READER_EXTENT_H
#define HITRACE_READER_EXTENT_H

#include "reader/stream/reader.h"

struct hitrace__recording_extent {
  int64_t started_ns; /* when its first file was started */
  int64_t last_ns;    /* its latest event, or how far an open slice reaches */
  uint64_t events;
};

void hitrace__extent_start(struct hitrace__recording_extent *extent,
                           const struct hitrace__reader *reader);

/* Give it every event. */
static inline void hitrace__extent_take(
    struct hitrace__recording_extent *extent,
    const struct hitrace__event *event) {
  extent->events += event->type != HITRACE__READ_NO_END;
  if (event->time_ns > extent->last_ns) extent->last_ns = event->time_ns;
}

static inline uint64_t hitrace__extent_ns(
    const struct hitrace__recording_extent *extent) {
  return hitrace__elapsed(extent->started_ns, extent->last_ns);
}

/* Those that have a file, with or without events. */
size_t hitrace__count_processes(const struct hitrace__reader *reader);

#endif
