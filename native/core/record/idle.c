#include "core/record/idle.h"

#include <stdlib.h>
#include <time.h>

#include "core/os/os.h"

/* A store leaves a CPU's buffer in well under a microsecond. */
enum { SETTLING_NS = 100 * 1000, LOOKS_PER_LAP = 4 };

void hitrace__return_chunk(struct hitrace__file *file,
                           struct hitrace__writer *writer,
                           const struct hitrace__loose_ends *ends,
                           uint64_t last_ns) {
  struct hitrace__chunk_header *chunk = writer->held;
  if (chunk != NULL && file->ring != NULL) {
    hitrace__ring_put(file->ring, chunk,
                      ends != NULL
                          ? *ends
                          : hitrace__find_loose_ends(chunk, file->chunk_size),
                      last_ns);
  } else if (ends != NULL) {
    free(ends->items);
  }
  writer->held = NULL;
  writer->capacity = 0;
}

/* Returns whether the writer is between events, and so worth waiting for. */
static bool revoke_chunk(struct hitrace__writer *writer) {
  if (writer->held == NULL) return false;
  if (writer->capacity != 0) {
    writer->capacity = 0;
    writer->revoked_ns = hitrace__os_boot_ns();
  }
  return !writer->is_busy;
}

static void collect(struct hitrace__file *file,
                    struct hitrace__writer *writers) {
  const uint64_t now_ns = hitrace__os_boot_ns();
  for (struct hitrace__writer *writer = writers; writer != NULL;
       writer = writer->next) {
    /* Loading `is_busy` pairs with its release in hitrace__writer_publish(). */
    if (writer->held != NULL && writer->capacity == 0 &&
        now_ns - writer->revoked_ns >= SETTLING_NS && !writer->is_busy) {
      hitrace__return_chunk(file, writer, NULL, now_ns);
    }
  }
}

static void revoke_idle(struct hitrace__writer *writers) {
  for (struct hitrace__writer *writer = writers; writer != NULL;
       writer = writer->next) {
    if (writer->held == NULL) continue;
    const uint64_t published = writer->held->published;
    writer->idle_looks =
        published == writer->seen_published ? writer->idle_looks + 1 : 0;
    writer->seen_published = published;
    if (writer->idle_looks >= LOOKS_PER_LAP) revoke_chunk(writer);
  }
}

void hitrace__reclaim_chunks(struct hitrace__file *file,
                             struct hitrace__writer *writers) {
  const struct hitrace__ring *ring = file->ring;
  if (ring == NULL || hitrace__file_can_grow(file)) return;
  if (ring->turns >= file->next_look) {
    file->next_look = ring->turns + 1 + ring->chunk_count / LOOKS_PER_LAP;
    collect(file, writers);
    revoke_idle(writers);
  }
  if (ring->filled_count != 0) return;

  bool is_worth_waiting = false;
  for (struct hitrace__writer *writer = writers; writer != NULL;
       writer = writer->next) {
    if (!writer->is_busy) is_worth_waiting |= revoke_chunk(writer);
  }
  if (!is_worth_waiting) return;
  nanosleep(&(struct timespec){.tv_nsec = SETTLING_NS}, NULL);
  collect(file, writers);
}
