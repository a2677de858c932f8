#include <stdlib.h>

#include "common/kept.h"
#include "reader/stream/state.h"

enum {
  /* Live rings are copied at once, before they move on, up to this much. */
  MAX_COPIED_BYTES = 128 << 20,
  MAX_ATTEMPTS = 8,
  SMALLEST_EVENT = 8,
};

/* A chunk of a `full` file never changes once its writer has moved on. */
static bool is_settled(const struct file *file, uint32_t index) {
  if (file->info.ring || index >= file->slots.count) return false;
  const struct slot *slot = hitrace__slot_at(file, index);
  return slot->writer != NULL && slot->writer->newest_sequence > slot->sequence;
}

/* Moves `*index` to the next chunk that can have changed and reads its header.
 * Returns false after the last. */
static bool next_header(struct hitrace__reader *reader, struct file *file,
                        uint32_t *index, struct hitrace__chunk_header *header) {
  while (is_settled(file, *index)) ++*index;
  const bool counted = *index < file->chunk_count;
  if (!hitrace__read_chunk_header(file, *index, header)) {
    if (counted) hitrace__add_cut(reader, file);
    return false;
  }
  return counted || header->sequence != 0;
}

/* A live file is scanned twice. Taking only the chunks that the first pass
 * could have seen means that no writer's earlier chunk is missing or partial.
 */
static uint64_t newest_sequence(struct hitrace__reader *reader,
                                struct file *file) {
  if (!file->locked) return UINT64_MAX;
  uint64_t newest = 0;
  struct hitrace__chunk_header header;
  for (uint32_t i = 0; next_header(reader, file, &i, &header); i++) {
    if (header.sequence > newest) newest = header.sequence;
  }
  return newest;
}

static void vacate(struct file *file, struct slot *slot) {
  /* The writer can have added to the chunk after we last saw it. */
  if (slot->writer != NULL && slot->writer->newest_sequence == slot->sequence) {
    slot->writer->gap_ahead = true;
  }
  file->loaded_then_overwritten += slot->events_loaded;
  file->info.events -= slot->events;
  *slot = (struct slot){0};
}

static void look_at(struct hitrace__reader *reader, struct file *file,
                    uint32_t index, const struct hitrace__chunk_header *header,
                    struct scan *scan) {
  struct slot *slot = hitrace__slot_at(file, index);
  const struct chunk found = {
      .sequence = header->sequence,
      .base_ns = header->base_ns,
      .copy = file,
      .index = index,
      .writer = header->writer,
      .size = (uint32_t)header->published,
      .events = (uint32_t)(header->published >> 32),
  };
  if (found.sequence != slot->sequence) vacate(file, slot);
  if (found.writer == HITRACE__SHELF_WRITER && file->info.ring) return;
  if (found.sequence > scan->newest_sequence) scan->outrun++;
  if (found.sequence == 0 || found.sequence > scan->newest_sequence) return;

  if (found.size < sizeof *header || found.size > file->chunk_size ||
      found.events > found.size / SMALLEST_EVENT) {
    /* In a live ring, it is a header that was being reset. */
    if (!file->locked) hitrace__add_damage(reader, file, index, "a bad header");
  } else if (found.size > slot->size) {
    struct chunk *chunk =
        hitrace__need(reader, hitrace__array_push(&scan->chunks, sizeof found));
    if (chunk != NULL) *chunk = found;
  }
}

static int compare_chunks(const void *left, const void *right) {
  const struct chunk *a = left;
  const struct chunk *b = right;
  if (a->sequence != b->sequence) return a->sequence < b->sequence ? -1 : 1;
  if (a->kept_offset != b->kept_offset)
    return a->kept_offset < b->kept_offset ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

void hitrace__sort_chunks(struct hitrace__array *chunks) {
  if (chunks->count != 0)
    qsort(chunks->items, chunks->count, sizeof(struct chunk), compare_chunks);
}

/* A process can die while it starts one chunk: any of a ring's, or else the
 * last. A snapshot leaves out those that the ring reused. */
static bool can_be_blank(const struct file *file, uint32_t index,
                         uint32_t blanks) {
  if (file->locked) return true;
  if (!file->info.ring) return index + 1 >= file->chunk_count;
  return blanks == 1 || file->info.state == HITRACE__SOURCE_SNAPSHOT;
}

static void scan_file(struct hitrace__reader *reader, struct file *file,
                      struct scan *scan) {
  scan->newest_sequence = newest_sequence(reader, file);
  struct hitrace__chunk_header header;
  uint32_t blanks = 0;
  for (uint32_t i = 0; next_header(reader, file, &i, &header); i++) {
    if (i == file->slots.count &&
        !hitrace__need(
            reader, hitrace__array_push(&file->slots, sizeof(struct slot)))) {
      return;
    }
    look_at(reader, file, i, &header, scan);
    if (header.sequence == 0 && !can_be_blank(file, i, ++blanks)) {
      hitrace__add_damage(reader, file, i, "been erased");
    }
  }
  struct chunk *chunks = scan->chunks.items;
  hitrace__sort_chunks(&scan->chunks);
  if (!file->locked || !file->info.ring) return;
  for (size_t i = 0;
       i < scan->chunks.count && reader->copied_bytes < MAX_COPIED_BYTES; i++) {
    hitrace__load_chunk(reader, file, &chunks[i]);
    if (chunks[i].lost) scan->outrun++;
  }
}

struct scan hitrace__scan_chunks(struct hitrace__reader *reader,
                                 struct file *file) {
  for (int attempt = 1;; attempt++) {
    /* Before the scan, so that every chunk it counts is seen to be gone. */
    hitrace__update_losses(file);
    file->overwritten_at_scan = file->losses.overwritten;
    struct scan scan = {.shelves_cleared = file->losses.shelves_cleared};
    scan_file(reader, file, &scan);
    hitrace__update_losses(file);

    /* If we were held up and lost most of a ring, a second look costs little.
     * A follower will take one anyway. */
    if (reader->follow || attempt == MAX_ATTEMPTS ||
        scan.outrun <= file->slots.count / 2)
      return scan;
    for (size_t i = 0; i < scan.chunks.count; i++) {
      hitrace__unload_chunk(reader, (struct chunk *)scan.chunks.items + i);
    }
    free(scan.chunks.items);
  }
}
