#include "core/record/recording.h"

#include <errno.h>
#include <stdlib.h>

#include "common/lost_ends.h"
#include "core/os/os.h"
#include "core/record/idle.h"

enum { EARLY_NAME_CHECKS = 8, NAME_CHECK_NS = 10 * 1000 * 1000 };

int hitrace__recording_open(const struct hitrace__file_options *options,
                            struct hitrace__recording **out) {
  struct hitrace__recording *recording = calloc(1, sizeof *recording);
  if (recording == NULL) return -ENOMEM;
  const int error = hitrace__file_create(&recording->file, options);
  if (error != 0) {
    free(recording);
    return error;
  }
  recording->users = 1;
  recording->has_counter = hitrace__os_trusts_counter();
  *out = recording;
  return 0;
}

static void free_writer(struct hitrace__writer *writer) {
  if (writer->next != NULL) writer->next->previous = writer->previous;
  *(writer->previous != NULL ? &writer->previous->next
                             : &writer->recording->writers) = writer->next;
  free(writer);
}

static void release(struct hitrace__recording *recording) {
  if (--recording->users > 0) return;
  for (struct hitrace__writer *writer = recording->writers, *next;
       writer != NULL; writer = next) {
    next = writer->next;
    free(writer);
  }
  hitrace__file_unmap(&recording->file);
  free(recording);
}

int hitrace__recording_close(struct hitrace__recording *recording) {
  recording->is_closed = true;
  const int error = hitrace__file_close(&recording->file);
  release(recording);
  return error;
}

static void return_chunk(struct hitrace__writer *writer,
                         const struct hitrace__loose_ends *ends) {
  if (writer->recording->is_closed) writer->held = NULL;
  hitrace__return_chunk(&writer->recording->file, writer, ends,
                        writer->clock.last_ns);
}

static void write_thread_name(const struct hitrace__writer *writer) {
  char name[HITRACE__THREAD_NAME_SIZE];
  hitrace__os_thread_name(name);
  char *written = writer->chunk + writer->thread_name;
  if (memcmp(written, name, sizeof name) != 0)
    memcpy(written, name, sizeof name);
}

void hitrace__check_thread_name(struct hitrace__writer *writer,
                                uint64_t now_ns) {
  if (writer->early_name_checks < EARLY_NAME_CHECKS) {
    writer->early_name_checks++;
  } else if (now_ns - writer->name_checked_ns < NAME_CHECK_NS) {
    return;
  }
  writer->name_checked_ns = now_ns;
  write_thread_name(writer);
}

static void change_thread(struct hitrace__writer *writer) {
  struct hitrace__thread_record record = {
      .head = {.type = HITRACE__RECORD_THREAD, .size = sizeof record},
      .tid = hitrace__os_thread_id()};
  hitrace__os_thread_name(record.name);
  writer->early_name_checks = 0;
  if (hitrace__writer_fits(writer, sizeof record)) {
    writer->thread_name =
        (uint16_t)(writer->published +
                   offsetof(struct hitrace__thread_record, name));
    hitrace__writer_put(writer, &record, sizeof record);
  } else {
    return_chunk(writer, NULL);
  }
  writer->is_busy = false;
}

struct hitrace__writer *hitrace__recording_add_writer(
    struct hitrace__recording *recording) {
  struct hitrace__writer *writer = recording->idle;
  if (writer != NULL) {
    recording->idle = writer->next_idle;
    recording->idle_count--;
    change_thread(writer);
  } else {
    writer = calloc(1, sizeof *writer);
    if (writer == NULL) return NULL;
    writer->recording = recording;
    writer->id = ++recording->writer_count;
    writer->clock.has_counter = recording->has_counter;
    writer->next = recording->writers;
    if (writer->next != NULL) writer->next->previous = writer;
    recording->writers = writer;
  }
  recording->users++;
  return writer;
}

void hitrace__recording_remove_writer(struct hitrace__writer *writer) {
  struct hitrace__recording *recording = writer->recording;
  const struct hitrace__file *file = &recording->file;
  const bool has_room = writer->capacity != 0 && !recording->is_closed;
  if (has_room) write_thread_name(writer);
  writer->is_busy = false;
  /* Short-lived threads would otherwise cost a chunk each. But an idle chunk is
   * slow to come back to a ring, which therefore keeps only a few. */
  if (has_room &&
      (file->ring == NULL || recording->idle_count < file->chunk_limit / 8)) {
    writer->next_idle = recording->idle;
    recording->idle = writer;
    recording->idle_count++;
  } else {
    return_chunk(writer, NULL);
    free_writer(writer);
  }
  release(recording);
}

static void open_chunk(struct hitrace__writer *writer,
                       struct hitrace__chunk_header *chunk, uint64_t now_ns) {
  static uint64_t serial;
  struct hitrace__file *file = &writer->recording->file;
  chunk->base_ns = now_ns;
  chunk->wall_offset_ns = hitrace__os_wall_offset_ns();
  chunk->writer = writer->id;
  chunk->ordinal = writer->chunks_taken++;
  chunk->tid = hitrace__os_thread_id();
  chunk->follows_drop = writer->dropped;
  hitrace__os_thread_name(chunk->thread_name);

  writer->held = chunk;
  writer->chunk = (char *)chunk;
  writer->capacity = file->chunk_size;
  writer->published = sizeof *chunk;
  writer->base_ns = now_ns;
  writer->serial = ++serial;
  writer->dropped = HITRACE__DROPPED_NOTHING;
  writer->thread_name = offsetof(struct hitrace__chunk_header, thread_name);
  writer->seen_published = 0;
  memset(&writer->context, 0, sizeof writer->context);
  memset(writer->sites, 0, sizeof writer->sites);
  memset(writer->name_by_address, 0, sizeof writer->name_by_address);
  memset(writer->name_by_content, 0, sizeof writer->name_by_content);
  atomic_store_explicit(&chunk->published, writer->published,
                        memory_order_relaxed);
  /* A reader that sees the new sequence sees the header above. */
  atomic_store_explicit(&chunk->sequence, ++file->sequence,
                        memory_order_release);
}

int hitrace__recording_renew_chunk(struct hitrace__writer *writer,
                                   const struct hitrace__loose_ends *ends,
                                   uint64_t now_ns) {
  struct hitrace__recording *recording = writer->recording;
  return_chunk(writer, ends);
  if (recording->is_closed) return 0;
  hitrace__reclaim_chunks(&recording->file, recording->writers);
  struct hitrace__chunk_header *chunk = NULL;
  const int error = hitrace__file_take_chunk(&recording->file, &chunk);
  if (error == 0) open_chunk(writer, chunk, now_ns);
  if (error != -ENOBUFS) return error;
  if (recording->file.ring == NULL) atomic_store(&recording->is_full, true);
  return 0;
}

void hitrace__count_drop(struct hitrace__writer *writer, unsigned type,
                         uint64_t value, uint64_t now_ns) {
  struct hitrace__file_header *header = writer->recording->file.header;
  hitrace__note_loss(header, now_ns);
  if (type == HITRACE__EVENT_BEGIN || type == HITRACE__EVENT_END) {
    writer->dropped = HITRACE__DROPPED_SYNC;
    hitrace__note_lost_end(header, hitrace__end_bit(false, writer->id));
  } else if (writer->dropped == HITRACE__DROPPED_NOTHING) {
    writer->dropped = HITRACE__DROPPED_OTHER;
  }
  if (type == HITRACE__EVENT_ASYNC_END)
    hitrace__note_lost_end(header, hitrace__end_bit(true, value));
  atomic_fetch_add_explicit(&header->dropped, 1, memory_order_relaxed);
}
