#include "core/ring/ring.h"

#include <errno.h>
#include <stdlib.h>

#include "core/os/os.h"
#include "core/ring/kept_copy.h"

enum {
  /* One to write to, and one to move records into. */
  MIN_SHELVES = 2,
  MAX_SHELVES = 512,
  BUCKETS_PER_SHELF = 64,
};

struct hitrace__filled_chunk {
  struct hitrace__chunk_header *chunk;
  struct hitrace__loose_ends ends;
  uint64_t last_ns;
  uint64_t debt;
};

static uint32_t clamp(uint32_t number, uint32_t least, uint32_t most) {
  return number < least ? least : number > most ? most : number;
}

struct hitrace__ring *hitrace__ring_new(struct hitrace__file_header *header,
                                        uint64_t *sequence, uint32_t chunk_size,
                                        uint32_t chunk_count) {
  struct hitrace__ring *ring = calloc(1, sizeof *ring);
  if (ring == NULL) return NULL;
  struct hitrace__keeper *keeper = &ring->keeper;
  const uint32_t limit = chunk_count < 8
                             ? MIN_SHELVES
                             : clamp(chunk_count / 2, MIN_SHELVES, MAX_SHELVES);
  keeper->shelves = (struct hitrace__shelves){
      .header = header,
      .sequence = sequence,
      .chunk_size = chunk_size,
      .reserve = MIN_SHELVES,
      .limit = limit,
      .list = calloc(limit, sizeof(struct hitrace__shelf)),
  };
  keeper->bucket_count = BUCKETS_PER_SHELF;
  while (keeper->bucket_count < limit * BUCKETS_PER_SHELF)
    keeper->bucket_count *= 2;
  keeper->buckets =
      (struct hitrace__kept **)calloc(keeper->bucket_count, sizeof(void *));
  ring->chunk_count = chunk_count;
  ring->filled = calloc(chunk_count, sizeof *ring->filled);
  if (keeper->shelves.list != NULL && keeper->buckets != NULL &&
      ring->filled != NULL)
    return ring;
  hitrace__ring_free(ring);
  return NULL;
}

static struct hitrace__filled_chunk *filled_at(const struct hitrace__ring *ring,
                                               uint32_t place) {
  return &ring->filled[(ring->filled_start + place) % ring->chunk_count];
}

void hitrace__ring_free(struct hitrace__ring *ring) {
  if (ring == NULL) return;
  for (uint32_t at = 0; at < ring->filled_count; at++)
    free(filled_at(ring, at)->ends.items);
  hitrace__shelves_free(&ring->keeper.shelves);
  free((void *)ring->keeper.buckets);
  free(ring->filled);
  free(ring);
}

/* Kept events take more room than they did, so a chunk that is full of begins
 * uses up more spares than it frees. This is by how much. One that takes over
 * half a shelf has a debt too: it becomes a spare only after its events have
 * been kept, so two in a row must fit the spares that are there. */
static uint64_t debt_of(struct hitrace__chunk_view view,
                        struct hitrace__loose_ends ends, uint32_t chunk_size) {
  uint64_t size = sizeof(struct hitrace__chunk_header) +
                  2 * sizeof(struct hitrace__origin_record);
  uint64_t size_of_ends = 0;
  uint64_t largest = 0;
  for (uint32_t at = 0; at < ends.count; at++) {
    const struct hitrace__loose_end *item = &ends.items[at];
    const uint64_t its = hitrace__kept_size(view, item->offset) +
                         hitrace__kept_size(view, item->link);
    /* Most ends only close a kept begin. */
    const bool is_end = view.bytes[item->offset] == HITRACE__EVENT_ASYNC_END;
    *(is_end ? &size_of_ends : &size) += its;
    if (its > largest) largest = its;
  }
  /* A record that does not fit leaves the rest of a shelf empty. */
  size += largest * (1 + size / chunk_size);
  if (size > chunk_size) return size - chunk_size;
  return size + size_of_ends > chunk_size / 2;
}

/* Sets spares aside before those chunks come up. */
static void plan_reserve(struct hitrace__ring *ring) {
  struct hitrace__shelves *shelves = &ring->keeper.shelves;
  const uint64_t wanted =
      MIN_SHELVES +
      (ring->debt != 0 ? ring->debt / shelves->chunk_size + 2 : 0);
  shelves->reserve =
      wanted < shelves->limit ? (uint32_t)wanted : shelves->limit;
}

void hitrace__ring_put(struct hitrace__ring *ring,
                       struct hitrace__chunk_header *chunk,
                       struct hitrace__loose_ends ends, uint64_t last_ns) {
  const uint32_t size = ring->keeper.shelves.chunk_size;
  const uint64_t debt = debt_of(hitrace__view_chunk(chunk, size), ends, size);
  *filled_at(ring, ring->filled_count++) =
      (struct hitrace__filled_chunk){chunk, ends, last_ns, debt};
  ring->debt += debt;
  plan_reserve(ring);
}

/* When the oldest chunk starts, be it filled or in a thread's hands. */
static uint64_t oldest_ns(const struct hitrace__ring *ring) {
  const struct hitrace__shelves *shelves = &ring->keeper.shelves;
  const char *at = (const char *)shelves->header + HITRACE__FILE_HEADER_SIZE;
  uint64_t oldest = UINT64_MAX;
  for (uint32_t index = 0; index < ring->chunk_count;
       index++, at += shelves->chunk_size) {
    const struct hitrace__chunk_header *chunk = (const void *)at;
    if (chunk->writer != HITRACE__SHELF_WRITER && chunk->base_ns < oldest)
      oldest = chunk->base_ns;
  }
  return oldest;
}

static int overwrite_oldest(struct hitrace__ring *ring,
                            struct hitrace__chunk_header **chunk) {
  struct hitrace__shelves *shelves = &ring->keeper.shelves;
  const struct hitrace__filled_chunk oldest = *filled_at(ring, 0);
  /* Written-back pages need new space on a copy-on-write file system. */
  const int error = hitrace__os_prefault(oldest.chunk, shelves->chunk_size);
  if (error != 0) return error;
  ring->filled_start = (ring->filled_start + 1) % ring->chunk_count;
  ring->filled_count--;
  if (++ring->turns % ring->chunk_count == 0)
    hitrace__discard_strays(&ring->keeper, oldest_ns(ring));
  hitrace__keep_loose_ends(&ring->keeper, oldest.chunk, oldest.ends,
                           oldest.last_ns);
  free(oldest.ends.items);
  ring->debt -= oldest.debt;
  plan_reserve(ring);

  struct hitrace__file_header *header = shelves->header;
  if (oldest.last_ns > atomic_load(&header->overwritten_ns)) {
    atomic_store(&header->overwritten_ns, oldest.last_ns);
  }
  /* An exchange, so that no store of the new content passes it: a reader that
   * copies any of that then finds `sequence` changed. */
  atomic_exchange(&oldest.chunk->sequence, 0);
  atomic_fetch_add(&header->overwritten,
                   atomic_exchange(&oldest.chunk->published, 0) >> 32);
  *chunk = oldest.chunk;
  return 0;
}

int hitrace__ring_take(struct hitrace__ring *ring,
                       struct hitrace__chunk_header **chunk) {
  struct hitrace__shelves *shelves = &ring->keeper.shelves;
  for (;;) {
    hitrace__shelves_tidy(shelves);
    *chunk = hitrace__shelves_give_back(shelves);
    if (*chunk != NULL) return 0;
    if (ring->filled_count == 0) return -ENOBUFS;
    const bool is_for_shelves = shelves->spare_count < shelves->reserve &&
                                shelves->count < shelves->limit &&
                                ring->filled_count > 1;
    const int error = overwrite_oldest(ring, chunk);
    if (error != 0 || !is_for_shelves) return error;
    hitrace__shelves_add(shelves, *chunk);
  }
}
