#include <stdlib.h>

#include "common/kept.h"
#include "reader/stream/state.h"

enum { MAX_ATTEMPTS = 16, HEADER_SIZE = sizeof(struct hitrace__chunk_header) };

struct reading {
  struct hitrace__reader *reader;
  struct file *file;
  /* The tags of the chunks that we have, and the latest that we could have. */
  struct hitrace__map tags;
  uint64_t newest_sequence;
  struct hitrace__array *kept;
};

/* Makes a chunk of the event alone, so that it decodes like any other. */
static void add_event(const struct reading *reading,
                      const struct hitrace__origin_record *origin,
                      const struct hitrace__kept_record *record,
                      const unsigned char *inside) {
  const uint32_t size = record->head.size - sizeof *record;
  unsigned char *bytes = malloc(HEADER_SIZE + size);
  struct chunk *chunk =
      bytes != NULL ? hitrace__array_push(reading->kept, sizeof *chunk) : NULL;
  (void)hitrace__need(reading->reader, chunk);
  if (chunk == NULL) {
    free(bytes);
    return;
  }
  struct hitrace__chunk_header header = {
      .base_ns = origin->base_ns,
      .wall_offset_ns = origin->wall_offset_ns,
      .tid = origin->tid};
  memcpy(header.thread_name, origin->thread_name, sizeof header.thread_name);
  memcpy(bytes, &header, HEADER_SIZE);
  memcpy(bytes + HEADER_SIZE, inside, size);
  *chunk = (struct chunk){
      .sequence = origin->sequence,
      .base_ns = origin->base_ns,
      .bytes = bytes,
      .copy = reading->file,
      .writer = origin->writer,
      .size = HEADER_SIZE + size,
      .events = 1,
      .kept_offset = record->offset,
      .after_gap = true,
      .ends_early = true,
  };
  reading->reader->copied_bytes += chunk->size;
}

static bool still_counts(const struct reading *reading,
                         const struct hitrace__origin_record *origin,
                         const struct hitrace__kept_record *record) {
  return origin->sequence <= reading->newest_sequence &&
         (record->ended_in == HITRACE__STILL_OPEN ||
          hitrace__map_get(&reading->tags, record->ended_in, 0) != NULL);
}

/* Returns false if it is damaged. */
static bool read_records(const struct reading *reading,
                         const struct chunk *shelf) {
  struct hitrace__origin_record origin = {0};
  struct hitrace__record_head head;
  for (uint32_t at = HEADER_SIZE; at < shelf->size;
       at += hitrace__padded(head.size)) {
    if (shelf->size - at < sizeof head) return false;
    memcpy(&head, shelf->bytes + at, sizeof head);
    if (head.size < sizeof head || head.size > shelf->size - at) return false;
    if (head.type == HITRACE__RECORD_ORIGIN) {
      if (head.size < sizeof origin) return false;
      memcpy(&origin, shelf->bytes + at, sizeof origin);
    } else if (head.type == HITRACE__RECORD_KEPT) {
      struct hitrace__kept_record record;
      if (head.size < sizeof record || origin.sequence == 0) return false;
      memcpy(&record, shelf->bytes + at, sizeof record);
      if (record.offset < HEADER_SIZE ||
          record.offset >= reading->file->chunk_size)
        return false;
      if (still_counts(reading, &origin, &record)) {
        add_event(reading, &origin, &record, shelf->bytes + at + sizeof record);
      }
    }
  }
  return true;
}

static bool read_shelf(const struct reading *reading, uint32_t index) {
  struct file *file = reading->file;
  struct hitrace__chunk_header header;
  if (!hitrace__read_chunk_header(file, index, &header)) return false;
  struct chunk shelf = {.sequence = header.sequence,
                        .index = index,
                        .writer = header.writer,
                        .size = (uint32_t)header.published};
  if (shelf.writer != HITRACE__SHELF_WRITER || shelf.sequence == 0 ||
      shelf.size == HEADER_SIZE)
    return true;
  bool is_whole = shelf.size > HEADER_SIZE && shelf.size <= file->chunk_size;
  if (is_whole) {
    hitrace__load_chunk(reading->reader, file, &shelf);
    is_whole = !shelf.lost && !shelf.cut && read_records(reading, &shelf);
    hitrace__unload_chunk(reading->reader, &shelf);
  }
  if (!is_whole && !file->locked)
    hitrace__add_damage(reading->reader, file, index, "a bad kept event");
  return is_whole;
}

/* Once a shelf has been cleared, a chunk that was overwritten since we copied
 * it can hold the ends of slices whose kept begins are gone. */
static void note_chunks(struct reading *reading, struct hitrace__array *chunks,
                        bool drops_overwritten) {
  hitrace__map_clear(&reading->tags);
  for (size_t i = 0; i < chunks->count; i++) {
    struct chunk *chunk = (struct chunk *)chunks->items + i;
    if (drops_overwritten && !hitrace__still_holds(reading->file, chunk)) {
      hitrace__unload_chunk(reading->reader, chunk);
      chunk->lost = true;
    }
    if (chunk->lost) continue;
    hitrace__need(reading->reader,
                  hitrace__map_put(&reading->tags,
                                   hitrace__chunk_tag(chunk->sequence), 0));
  }
}

bool hitrace__read_shelves(struct hitrace__reader *reader, struct file *file,
                           struct scan *scan, struct hitrace__array *kept) {
  struct reading reading = {
      reader, file, .newest_sequence = scan->newest_sequence, .kept = kept};
  hitrace__map_init(&reading.tags, 0);
  const size_t count_before = kept->count;
  bool is_whole = false;
  for (int attempt = 0;
       !is_whole && attempt < (file->locked ? MAX_ATTEMPTS : 1); attempt++) {
    hitrace__update_losses(file);
    const uint32_t cleared = file->losses.shelves_cleared;
    note_chunks(&reading, &scan->chunks, cleared != scan->shelves_cleared);
    is_whole = true;
    for (uint32_t index = 0; is_whole && index < file->slots.count; index++) {
      is_whole = read_shelf(&reading, index);
    }
    hitrace__update_losses(file);
    is_whole = is_whole && cleared == file->losses.shelves_cleared &&
               !reader->overview.failed;
    while (!is_whole && kept->count > count_before) {
      hitrace__unload_chunk(reader,
                            (struct chunk *)kept->items + --kept->count);
    }
  }
  hitrace__map_free(&reading.tags);
  return is_whole;
}
