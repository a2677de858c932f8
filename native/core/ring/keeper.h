/* Decides what a ring keeps of each chunk that it overwrites. It pairs events
 * as the reader does, so that those which remain pair as they would have.
 *
 * Threads fill their chunks at different speeds, so an async end can be
 * overwritten before its begin. It is then kept until the begin goes. The
 * caller holds the recorder's lock. */
#ifndef HITRACE_CORE_KEEPER_H
#define HITRACE_CORE_KEEPER_H

#include "core/ring/loose_ends.h"
#include "core/ring/shelves.h"

struct hitrace__keeper {
  struct hitrace__shelves shelves;
  /* A hash table of the kept events that still count. */
  struct hitrace__kept **buckets;
  uint32_t bucket_count; /* a power of two */
};

/* A writer's chunks must come in their order. The caller empties the chunk
 * before it calls anything else here. */
void hitrace__keep_loose_ends(struct hitrace__keeper *keeper,
                              const struct hitrace__chunk_header *chunk,
                              struct hitrace__loose_ends ends,
                              uint64_t last_ns);

/* Discards ends and annotations that wait for a begin, given that the ring has
 * nothing from before `oldest_ns`. */
void hitrace__discard_strays(struct hitrace__keeper *keeper,
                             uint64_t oldest_ns);

#endif
