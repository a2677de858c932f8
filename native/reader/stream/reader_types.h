/* What a reader is asked for, and what it tells of its progress. */
#ifndef HITRACE_READER_READER_TYPES_H
#define HITRACE_READER_READER_TYPES_H

#include "common/text.h"
#include "reader/base/map.h"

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
  /* If not NULL, only these pass. A key is (chain id, 0), or for a slice
   * outside any chain (its `trace.low`, 0). It must outlive the reader. */
  const struct hitrace__map *chains;
  /* The events of common/watch.h pass whatever their chain, since a stall in
   * one explains the others. */
  bool all_watch;
};

struct hitrace__overview {
  int64_t started_ns; /* when the first file was started */
  /* Add it to a time to get Unix time that never steps. */
  int64_t wall_offset_ns;
  uint64_t events_read;   /* before the filter */
  uint64_t events_passed; /* not counting the background */
  uint64_t events_total;
  /* Ends whose begin is missing, among the events read. */
  uint64_t orphan_ends;
  /* Memory ran out, so the stream ended early. There is a problem for it. */
  bool failed;
  size_t source_count, problem_count;
};

#endif
