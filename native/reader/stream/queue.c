#include <stdlib.h>

#include "reader/stream/state.h"

static struct writer *find_writer(struct hitrace__reader *reader,
                                  struct file *file, uint32_t number) {
  struct writer **known =
      hitrace__need(reader, hitrace__map_put(&file->writers, number, 0));
  if (known == NULL) return NULL;
  if (*known != NULL) return *known;
  struct writer *writer = hitrace__need(reader, calloc(1, sizeof *writer));
  if (writer == NULL) {
    hitrace__map_remove(&file->writers, number, 0);
    return NULL;
  }
  writer->file = file;
  writer->number = number;
  writer->latest_ns = INT64_MIN;
  writer->event.source = &file->info;
  hitrace__resume_writer(reader, writer);
  *known = writer;
  return writer;
}

static struct chunk *push(struct hitrace__reader *reader, struct writer *writer,
                          const struct chunk *chunk) {
  /* Drops what has been read, which a follower would otherwise pile up. */
  struct hitrace__array *queue = &writer->queue;
  if (writer->queue_start != 0) {
    queue->count -= writer->queue_start;
    memmove(queue->items, (struct chunk *)queue->items + writer->queue_start,
            queue->count * sizeof *chunk);
    writer->queue_start = 0;
  }
  struct chunk *queued =
      hitrace__need(reader, hitrace__array_push(queue, sizeof *chunk));
  if (queued != NULL) *queued = *chunk;
  return queued;
}

static void count_events(struct hitrace__reader *reader, struct file *file,
                         uint64_t count) {
  file->info.events += count;
  reader->overview.events_total += count;
}

/* Takes over the chunk's bytes if it succeeds. */
static bool queue_chunk(struct hitrace__reader *reader, struct file *file,
                        const struct chunk *chunk) {
  struct writer *writer = find_writer(reader, file, chunk->writer);
  if (writer == NULL) return false;
  if (hitrace__is_recovered(file, chunk)) {
    file->losses.recovered += chunk->events;
    count_events(reader, file, chunk->events);
    return push(reader, writer, chunk) != NULL;
  }

  struct slot *slot = hitrace__slot_at(file, chunk->index);
  const bool grew = slot->writer == writer;
  if (grew ? chunk->sequence != writer->newest_sequence
           : chunk->sequence <= writer->newest_sequence) {
    hitrace__add_damage(reader, file, chunk->index, "a number out of order");
    return false;
  }
  struct chunk *queued = push(reader, writer, chunk);
  if (queued == NULL) return false;
  const bool was_outrun = hitrace__was_outrun(file, file->losses.overwritten);
  queued->after_gap = writer->gap_ahead && was_outrun;
  queued->is_bridged |= file->losses.is_bridged && !was_outrun;
  writer->gap_ahead = false;
  writer->newest_sequence = chunk->sequence;

  count_events(reader, file, (uint64_t)chunk->events - slot->events);
  *slot = (struct slot){chunk->sequence, writer, chunk->size, chunk->events,
                        slot->events_loaded};
  hitrace__count_loaded(file, chunk);
  return true;
}

void hitrace__queue_chunks(struct hitrace__reader *reader, struct file *file) {
  const bool first = !file->scanned;
  file->scanned = true;
  struct scan scan = hitrace__scan_chunks(reader, file);
  if (first) {
    file->losses.overwritten_at_first = file->overwritten_at_scan;
    hitrace__add_history(reader, file, &scan);
  }
  for (size_t i = 0; i < scan.chunks.count; i++) {
    struct chunk *chunk = (struct chunk *)scan.chunks.items + i;
    if (!queue_chunk(reader, file, chunk)) hitrace__unload_chunk(reader, chunk);
  }
  free(scan.chunks.items);
  file->info.overwritten =
      hitrace__less(file->losses.overwritten, file->losses.recovered);
}
