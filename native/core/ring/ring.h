/* The order in which a ring reuses its chunks. The caller holds the recorder's
 * lock. Failures are negative errno values. */
#ifndef HITRACE_CORE_RING_H
#define HITRACE_CORE_RING_H

#include "core/ring/keeper.h"

struct hitrace__ring {
  struct hitrace__keeper keeper;
  uint32_t chunk_count;
  /* The queue of filled chunks, oldest first. */
  struct hitrace__filled_chunk *filled;
  uint32_t filled_start, filled_count;
  /* How many chunks it has overwritten. */
  uint64_t turns;
  /* Bytes by which what it must keep of the filled chunks can outgrow them. */
  uint64_t debt;
};

/* `sequence` is the file's count of chunks taken. NULL for lack of memory.
 * The file gives the shelves their reserve before it first takes a chunk. */
struct hitrace__ring *hitrace__ring_new(struct hitrace__file_header *header,
                                        uint64_t *sequence, uint32_t chunk_size,
                                        uint32_t chunk_count);
void hitrace__ring_free(struct hitrace__ring *ring);

/* Takes over `ends`. No event in the chunk is later than `last_ns`. */
void hitrace__ring_put(struct hitrace__ring *ring,
                       struct hitrace__chunk_header *chunk,
                       struct hitrace__loose_ends ends, uint64_t last_ns);

/* Gives a chunk whose `sequence` is 0. -ENOBUFS if threads hold them all. */
int hitrace__ring_take(struct hitrace__ring *ring,
                       struct hitrace__chunk_header **chunk);

#endif
