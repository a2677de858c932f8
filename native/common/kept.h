/* What a ring keeps of the chunks that it overwrites.
 *
 * A ring forgets a slice only whole: when it overwrites a chunk, it first
 * copies the begins whose end is not gone yet, with their annotations, to a
 * shelf. That is a chunk which no thread writes events to:
 *
 *   shelf   | chunk header | ORIGIN | KEPT | KEPT | ORIGIN | KEPT | ...
 *   KEPT    | fixed part | CONTEXT, if any | NAME, if any | the event |
 *
 * Each change to a shelf names the chunk that it stands in for, and counts only
 * once that chunk is gone. So the one store that empties the chunk makes them
 * all true at once, and a kill can come at any instant.
 */
#ifndef HITRACE_COMMON_KEPT_H
#define HITRACE_COMMON_KEPT_H

#include "common/format.h"

/* The `writer` in a shelf's chunk header. */
#define HITRACE__SHELF_WRITER UINT32_MAX

enum { HITRACE__RECORD_ORIGIN = 6, HITRACE__RECORD_KEPT = 7 };

/* Values of `ended_in` that are no chunk's tag. */
enum { HITRACE__STILL_OPEN = 0, HITRACE__DISCARDED = 1 };

#pragma pack(push, 4)

/* Where the KEPT records after it come from, and what held there. */
struct hitrace__origin_record {
  struct hitrace__record_head head;
  uint32_t writer;
  uint64_t sequence;
  uint64_t base_ns;
  int64_t wall_offset_ns;
  uint32_t tid;
  char thread_name[16];
};

/* The records inside it read as though they followed a chunk header. */
struct hitrace__kept_record {
  struct hitrace__record_head head;
  /* The tag of the chunk that ends or replaces the event. Set in place. */
  uint32_t ended_in;
  /* Where the event was in its chunk. */
  uint32_t offset;
};

#pragma pack(pop)

static inline uint32_t hitrace__chunk_tag(uint64_t sequence) {
  return (uint32_t)sequence | UINT32_C(1) << 31;
}

#endif
