#include "core/ring/shelves.h"

#include <stdlib.h>

enum {
  HEADER_SIZE = sizeof(struct hitrace__chunk_header),
  ORIGIN_SIZE = sizeof(struct hitrace__origin_record),
};

static char *bytes_of(const struct hitrace__shelf *shelf) {
  return (char *)shelf->chunk;
}

static void publish(const struct hitrace__shelf *shelf) {
  /* Pairs with the reader's fence: it sees every byte that this covers. */
  atomic_store_explicit(&shelf->chunk->published, shelf->used,
                        memory_order_release);
}

/* A spare is an empty chunk, since a blank one would look like damage. */
static void make_spare(struct hitrace__shelves *shelves,
                       struct hitrace__shelf *shelf) {
  struct hitrace__chunk_header *chunk = shelf->chunk;
  *shelf = (struct hitrace__shelf){.chunk = chunk, .used = HEADER_SIZE};
  atomic_exchange(&chunk->sequence, 0);
  const size_t start = offsetof(struct hitrace__chunk_header, base_ns);
  memset(bytes_of(shelf) + start, 0, HEADER_SIZE - start);
  chunk->writer = HITRACE__SHELF_WRITER;
  publish(shelf);
  atomic_store(&chunk->sequence, ++*shelves->sequence);
  shelves->spare_count++;
}

void hitrace__shelves_add(struct hitrace__shelves *shelves,
                          struct hitrace__chunk_header *chunk) {
  struct hitrace__shelf *shelf = shelves->list;
  while (shelf->chunk != NULL) shelf++;
  shelf->chunk = chunk;
  shelves->count++;
  make_spare(shelves, shelf);
}

/* There must be one. */
static struct hitrace__shelf *take_spare(struct hitrace__shelves *shelves) {
  struct hitrace__shelf *shelf = shelves->list;
  while (shelf->chunk == NULL || shelf->first != NULL) shelf++;
  shelves->spare_count--;
  return shelf;
}

struct hitrace__chunk_header *hitrace__shelves_give_back(
    struct hitrace__shelves *shelves) {
  if (shelves->spare_count <= shelves->reserve) return NULL;
  struct hitrace__shelf *shelf = take_spare(shelves);
  struct hitrace__chunk_header *chunk = shelf->chunk;
  shelf->chunk = NULL;
  shelves->count--;
  atomic_exchange(&chunk->sequence, 0);
  return chunk;
}

/* Gives `kept` its place, after an ORIGIN record that says `origin`. The last
 * `spares_left` spares stay unused. */
static bool place(struct hitrace__shelves *shelves, struct hitrace__kept *kept,
                  const void *origin, uint32_t spares_left) {
  struct hitrace__shelf *shelf = shelves->newest;
  const uint32_t most = ORIGIN_SIZE + kept->size;
  if (HEADER_SIZE + most > shelves->chunk_size) return false;
  bool has_origin = shelf != NULL && memcmp(bytes_of(shelf) + shelf->origin,
                                            origin, ORIGIN_SIZE) == 0;
  if (shelf == NULL ||
      shelf->used + (has_origin ? kept->size : most) > shelves->chunk_size) {
    if (shelves->spare_count <= spares_left) return false;
    shelf = shelves->newest = take_spare(shelves);
    shelves->is_untidy = true;
    has_origin = false;
  }
  if (!has_origin) {
    shelf->origin = (uint16_t)shelf->used;
    memcpy(bytes_of(shelf) + shelf->used, origin, ORIGIN_SIZE);
    shelf->used += ORIGIN_SIZE;
  }
  kept->shelf = shelf;
  kept->origin = shelf->origin;
  kept->offset = (uint16_t)shelf->used;
  kept->next_on_shelf = shelf->first;
  shelf->first = kept;
  shelf->used += kept->size;
  shelf->living_size += kept->size;
  if (kept->time_ns > shelf->newest_ns) shelf->newest_ns = kept->time_ns;
  return true;
}

struct hitrace__kept *hitrace__shelve(
    struct hitrace__shelves *shelves,
    const struct hitrace__origin_record *origin, uint32_t offset,
    uint64_t time_ns, const struct hitrace__text parts[], size_t part_count) {
  size_t size = sizeof(struct hitrace__kept_record);
  for (size_t at = 0; at < part_count; at++)
    size += hitrace__padded(parts[at].size);
  struct hitrace__kept *kept =
      size < shelves->chunk_size ? malloc(sizeof *kept) : NULL;
  if (kept == NULL) return NULL;
  *kept = (struct hitrace__kept){.size = (uint16_t)size, .time_ns = time_ns};
  /* One spare is for moving records into. */
  if (!place(shelves, kept, origin, 1)) {
    free(kept);
    return NULL;
  }

  const struct hitrace__kept_record record = {
      .head = {.type = HITRACE__RECORD_KEPT, .size = kept->size},
      .offset = offset};
  char *out = bytes_of(kept->shelf) + kept->offset;
  memcpy(out, &record, sizeof record);
  out += sizeof record;
  for (size_t at = 0; at < part_count; at++) {
    memcpy(out, parts[at].data, parts[at].size);
    out += hitrace__padded(parts[at].size);
  }
  publish(kept->shelf);
  return kept;
}

void hitrace__end_kept(struct hitrace__kept *kept, uint32_t tag) {
  if (kept->ended_in == HITRACE__STILL_OPEN) {
    kept->shelf->living_size -= kept->size;
    kept->shelf->dead_size += kept->size;
  }
  kept->ended_in = tag;
  char *record = bytes_of(kept->shelf) + kept->offset;
  atomic_store(
      (_Atomic uint32_t *)(record +
                           offsetof(struct hitrace__kept_record, ended_in)),
      tag);
}

/* What lives on a shelf always fits a spare. Until the old copies are gone
 * there are two of each, of which a reader takes one. */
static void clear(struct hitrace__shelves *shelves,
                  struct hitrace__shelf *shelf) {
  /* Reversed, so that they keep their order and share their ORIGIN records. */
  struct hitrace__kept *living = NULL;
  for (struct hitrace__kept *kept = shelf->first, *next; kept != NULL;
       kept = next) {
    next = kept->next_on_shelf;
    if (kept->ended_in != HITRACE__STILL_OPEN) {
      free(kept);
      continue;
    }
    kept->next_on_shelf = living;
    living = kept;
  }
  if (shelves->newest == shelf) shelves->newest = NULL;
  while (living != NULL) {
    struct hitrace__kept *kept = living;
    living = kept->next_on_shelf;
    const char *record = bytes_of(shelf) + kept->offset;
    place(shelves, kept, bytes_of(shelf) + kept->origin, 0);
    memcpy(bytes_of(kept->shelf) + kept->offset, record, kept->size);
    publish(kept->shelf);
  }
  atomic_fetch_add(&shelves->header->shelves_cleared, 1);
  make_spare(shelves, shelf);
}

/* Whether clearing it frees a byte for each `cost` bytes that must move. */
static bool is_worth_clearing(const struct hitrace__shelf *shelf,
                              uint32_t cost) {
  return shelf->first != NULL && shelf->living_size <= shelf->dead_size * cost;
}

void hitrace__shelves_tidy(struct hitrace__shelves *shelves) {
  if (!shelves->is_untidy) return;
  for (uint32_t at = 0; at < shelves->limit; at++) {
    struct hitrace__shelf *shelf = &shelves->list[at];
    if (shelf != shelves->newest && is_worth_clearing(shelf, 1))
      clear(shelves, shelf);
  }
  shelves->is_untidy = false;
}

static bool has_room(const struct hitrace__shelves *shelves, size_t size) {
  const size_t rest =
      shelves->newest != NULL ? shelves->chunk_size - shelves->newest->used : 0;
  return size <= rest + (size_t)(shelves->spare_count - 1) *
                            (shelves->chunk_size - HEADER_SIZE);
}

struct hitrace__shelf *hitrace__shelves_make_room(
    struct hitrace__shelves *shelves, size_t size) {
  struct hitrace__shelf *const end = shelves->list + shelves->limit;
  for (struct hitrace__shelf *shelf = shelves->list; shelf < end; shelf++) {
    if (has_room(shelves, size)) return NULL;
    if (is_worth_clearing(shelf, 4)) clear(shelves, shelf);
  }
  if (has_room(shelves, size) || shelves->count < shelves->limit) return NULL;
  struct hitrace__shelf *oldest = NULL;
  for (struct hitrace__shelf *shelf = shelves->list; shelf < end; shelf++) {
    if (shelf->living_size != 0 &&
        (oldest == NULL || shelf->newest_ns < oldest->newest_ns)) {
      oldest = shelf;
    }
  }
  return oldest;
}

void hitrace__shelves_free(struct hitrace__shelves *shelves) {
  for (uint32_t at = 0; shelves->list != NULL && at < shelves->limit; at++) {
    for (struct hitrace__kept *kept = shelves->list[at].first, *next;
         kept != NULL; kept = next) {
      next = kept->next_on_shelf;
      free(kept);
    }
  }
  free(shelves->list);
}
