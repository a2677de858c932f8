/* Takes a ring's chunks back from threads that have stopped writing.
 *
 * A marker takes no lock, so this has two steps. Setting a writer's `capacity`
 * to 0 makes its next event ask for a new chunk. An event that had passed that
 * check has set `is_busy` first. So once that store has had time to show, a
 * writer that is not busy can no longer touch its chunk. Waiting stands in for
 * a fence in every marker. The caller holds the recorder's lock. */
#ifndef HITRACE_CORE_IDLE_H
#define HITRACE_CORE_IDLE_H

#include "core/record/file.h"
#include "core/record/writer.h"

/* Puts the writer's chunk, if it has one, into the queue for reuse. */
void hitrace__return_chunk(struct hitrace__file *file,
                           struct hitrace__writer *writer,
                           const struct hitrace__loose_ends *ends,
                           uint64_t last_ns);

/* Call it before each chunk is taken. A writer loses its chunk when it has not
 * written for a lap of the ring, or at once if no other chunk is left.
 * `writers` is the first of them all. */
void hitrace__reclaim_chunks(struct hitrace__file *file,
                             struct hitrace__writer *writers);

#endif
