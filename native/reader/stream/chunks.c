#include <errno.h>
#include <stdlib.h>

#include "reader/stream/state.h"

bool hitrace__read_chunk_header(const struct file *file, uint32_t index,
                                struct hitrace__chunk_header *header) {
  return hitrace__read_at(file->fd, header, sizeof *header,
                          hitrace__chunk_offset(file, index)) ==
         (ptrdiff_t)sizeof *header;
}

bool hitrace__still_holds(const struct file *file, const struct chunk *chunk) {
  struct hitrace__chunk_header header;
  return hitrace__read_chunk_header(file, chunk->index, &header) &&
         header.sequence == chunk->sequence && header.writer == chunk->writer &&
         (uint32_t)header.published >= chunk->size;
}

/* The scan saw the sequence. If that is the same after the copy, the ring has
 * not reused the chunk, and whatever was published before the copy is whole. */
static bool copy_chunk(struct hitrace__reader *reader, struct file *file,
                       struct chunk *chunk) {
  if (file->locked && !hitrace__still_holds(file, chunk)) return false;
  const ptrdiff_t got =
      hitrace__read_at(file->fd, chunk->bytes, chunk->size,
                       hitrace__chunk_offset(file, chunk->index));
  if (got < 0) {
    hitrace__add_damage(reader, file, chunk->index, strerror(errno));
    return false;
  }
  if ((size_t)got < chunk->size) {
    hitrace__add_cut(reader, file);
    chunk->size = (uint32_t)got;
    chunk->cut = true;
  }
  return chunk->size >= sizeof(struct hitrace__chunk_header) &&
         (!file->locked || hitrace__still_holds(file, chunk));
}

void hitrace__load_chunk(struct hitrace__reader *reader, struct file *file,
                         struct chunk *chunk) {
  if (chunk->bytes != NULL || chunk->lost) return;
  if (hitrace__reopen_file(reader, file)) {
    chunk->bytes = hitrace__need(reader, malloc(chunk->size));
  }
  if (chunk->bytes != NULL && copy_chunk(reader, file, chunk)) {
    reader->copied_bytes += chunk->size;
    return;
  }
  free(chunk->bytes);
  chunk->bytes = NULL;
  chunk->lost = true;
}

void hitrace__unload_chunk(struct hitrace__reader *reader,
                           struct chunk *chunk) {
  if (chunk->bytes == NULL) return;
  reader->copied_bytes -= chunk->size;
  free(chunk->bytes);
  chunk->bytes = NULL;
}

void hitrace__count_loaded(struct file *file, const struct chunk *chunk) {
  if (hitrace__is_recovered(file, chunk)) return;
  struct slot *slot = hitrace__slot_at(file, chunk->index);
  if (chunk->bytes != NULL && slot->sequence == chunk->sequence &&
      chunk->events > slot->events_loaded) {
    slot->events_loaded = chunk->events;
  }
}

void hitrace__free_writers(struct hitrace__reader *reader, struct file *file) {
  size_t cursor = 0;
  struct writer **entry = NULL;
  while ((entry = hitrace__map_next(&file->writers, &cursor, NULL)) != NULL) {
    struct writer *writer = *entry;
    if (writer == NULL) continue;
    for (size_t i = writer->queue_start; i < writer->queue.count; i++) {
      hitrace__unload_chunk(reader, (struct chunk *)writer->queue.items + i);
    }
    hitrace__unload_chunk(reader, &writer->chunk);
    free(writer->queue.items);
    free(writer);
  }
  hitrace__map_free(&file->writers);
  hitrace__map_free(&file->vouched);
  free(file->slots.items);
  file->slots = (struct hitrace__array){0};
}
