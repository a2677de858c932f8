#include <stdlib.h>

#include "reader/stream/state.h"

static struct chunk *chunk_at(const struct hitrace__array *chunks,
                              size_t index) {
  return (struct chunk *)chunks->items + index;
}

/* Takes over the chunk's bytes. */
static void append(struct hitrace__reader *reader,
                   struct hitrace__array *chunks, struct chunk *chunk) {
  struct chunk *place =
      hitrace__need(reader, hitrace__array_push(chunks, sizeof *chunk));
  if (place != NULL) {
    *place = *chunk;
  } else {
    hitrace__unload_chunk(reader, chunk);
  }
}

struct history {
  struct hitrace__reader *reader;
  struct file *file;
  struct hitrace__array chunks, kept;
  struct hitrace__map by_sequence; /* to an index in `chunks`, plus 1 */
};

/* Each writer went on after the last chunk that an older copy has of it. */
static void mark_last_chunks(struct hitrace__reader *reader,
                             struct hitrace__array *chunks) {
  struct hitrace__map seen;
  hitrace__map_init(&seen, sizeof(bool));
  for (size_t i = chunks->count; i-- != 0;) {
    bool *is_seen = hitrace__need(
        reader, hitrace__map_put(&seen, chunk_at(chunks, i)->writer, 0));
    if (is_seen == NULL) break;
    chunk_at(chunks, i)->ends_early = !*is_seen;
    *is_seen = true;
  }
  hitrace__map_free(&seen);
}

/* Newer copies come first. Returns whether its shelves say what was open. */
static bool add_copy(struct history *history, struct file *copy,
                     struct scan *scan) {
  struct hitrace__reader *reader = history->reader;
  const bool is_bridged =
      copy->losses.keeps_ends &&
      (!copy->info.ring ||
       hitrace__read_shelves(reader, copy, scan, &history->kept));
  if (copy != history->file) mark_last_chunks(reader, &scan->chunks);
  for (size_t i = 0; i < scan->chunks.count; i++) {
    struct chunk *chunk = chunk_at(&scan->chunks, i);
    if (chunk->lost && is_bridged) continue;
    size_t *known = hitrace__need(
        reader, hitrace__map_put(&history->by_sequence, chunk->sequence, 0));
    if (known == NULL || (*known != 0 && copy != history->file)) {
      hitrace__unload_chunk(reader, chunk);
      continue;
    }
    chunk->copy = copy;
    chunk->is_bridged = is_bridged && copy->losses.overwritten != 0;
    append(reader, &history->chunks, chunk);
    *known = history->chunks.count;
  }
  free(scan->chunks.items);
  return is_bridged;
}

/* An older copy casts no doubt on what the newest still has in a chunk. */
static void vouch_for_chunks(const struct history *history) {
  for (size_t i = 0; i < history->chunks.count; i++) {
    uint32_t *age = hitrace__need(
        history->reader,
        hitrace__map_put(&history->file->vouched,
                         chunk_at(&history->chunks, i)->sequence, WHOLE_CHUNK));
    if (age != NULL) *age = 0;
  }
}

static bool is_in_a_chunk(const struct history *history,
                          const struct chunk *event) {
  const size_t *known =
      hitrace__map_get(&history->by_sequence, event->sequence, 0);
  if (known == NULL || *known == 0) return false;
  const struct chunk *chunk = chunk_at(&history->chunks, *known - 1);
  return chunk->copy->age <= event->copy->age ||
         event->kept_offset < chunk->size;
}

/* The same event can be on the shelves of several copies, and twice in one. The
 * oldest copy's is read, and the newest says how long it is known to be open.
 */
static void add_kept_events(struct history *history) {
  struct hitrace__reader *reader = history->reader;
  struct hitrace__map *vouched = &history->file->vouched;
  for (size_t i = history->kept.count; i-- != 0;) {
    struct chunk *event = chunk_at(&history->kept, i);
    const bool is_new =
        hitrace__map_get(vouched, event->sequence, event->kept_offset) == NULL;
    uint32_t *age = hitrace__need(
        reader, hitrace__map_put(vouched, event->sequence, event->kept_offset));
    if (age != NULL) *age = event->copy->age;
    event->is_bridged = true;
    if (is_new && !is_in_a_chunk(history, event)) {
      append(reader, &history->chunks, event);
    } else {
      hitrace__unload_chunk(reader, event);
    }
  }
  free(history->kept.items);
}

void hitrace__add_history(struct hitrace__reader *reader, struct file *file,
                          struct scan *scan) {
  struct history history = {.reader = reader, .file = file};
  hitrace__map_init(&history.by_sequence, sizeof(size_t));
  const bool is_bridged = add_copy(&history, file, scan);
  if (file->older_copy != NULL &&
      file->losses.overwritten == file->overwritten_at_scan) {
    vouch_for_chunks(&history);
  }
  for (struct file *copy = file->older_copy; copy != NULL;
       copy = copy->older_copy) {
    if (!hitrace__reopen_file(reader, copy)) continue;
    struct scan older = hitrace__scan_chunks(reader, copy);
    add_copy(&history, copy, &older);
    hitrace__close_file(reader, copy);
  }
  add_kept_events(&history);
  hitrace__map_free(&history.by_sequence);
  hitrace__sort_chunks(&history.chunks);
  scan->chunks = history.chunks;

  struct losses *losses = &file->losses;
  if (losses->overwritten == 0) return;
  losses->is_bridged = is_bridged;
  if (!is_bridged) hitrace__lose_until(file, file->overwritten_ns);
  /* We can have a begin from before a chunk went, and not that chunk. */
  if (file->older_copy != NULL ||
      losses->overwritten != file->overwritten_at_scan) {
    losses->unvouched_until_ns = file->overwritten_ns;
  }
}
