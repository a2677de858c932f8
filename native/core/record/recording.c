#include "core/record/recording.h"

#include <errno.h>
#include <stdlib.h>

#include "core/os/os.h"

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

static void release(struct hitrace__recording *recording) {
  if (--recording->users > 0) return;
  while (recording->idle != NULL) {
    struct hitrace__writer *writer = recording->idle;
    recording->idle = writer->next_idle;
    free(writer);
  }
  hitrace__file_unmap(&recording->file);
  free(recording);
}

void hitrace__recording_close(struct hitrace__recording *recording) {
  recording->is_closed = true;
  hitrace__file_close(&recording->file);
  release(recording);
}

static void return_chunk(struct hitrace__writer *writer) {
  if (writer->capacity != 0 && !writer->recording->is_closed) {
    hitrace__file_return_chunk(&writer->recording->file, (void *)writer->chunk,
                               writer->clock.last_ns);
  }
  writer->capacity = 0;
}

static void change_thread(struct hitrace__writer *writer) {
  struct hitrace__thread_record record = {
      .head = {.type = HITRACE__RECORD_THREAD, .size = sizeof record},
      .tid = hitrace__os_thread_id()};
  hitrace__os_thread_name(record.name);
  if (hitrace__writer_fits(writer, sizeof record)) {
    hitrace__writer_put(writer, &record, sizeof record);
  } else {
    return_chunk(writer);
  }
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
  }
  recording->users++;
  return writer;
}

void hitrace__recording_remove_writer(struct hitrace__writer *writer) {
  struct hitrace__recording *recording = writer->recording;
  const struct hitrace__file *file = &recording->file;
  /* Short-lived threads would otherwise cost a chunk each. But an idle chunk is
   * never overwritten, so a ring keeps only a few. */
  if (writer->capacity != 0 && !recording->is_closed &&
      (file->filled == NULL || recording->idle_count < file->chunk_limit / 8)) {
    writer->next_idle = recording->idle;
    recording->idle = writer;
    recording->idle_count++;
  } else {
    return_chunk(writer);
    free(writer);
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
  chunk->follows_drop = writer->has_dropped;
  hitrace__os_thread_name(chunk->thread_name);

  writer->chunk = (char *)chunk;
  writer->capacity = file->chunk_size;
  writer->published = sizeof *chunk;
  writer->base_ns = now_ns;
  writer->serial = ++serial;
  writer->has_dropped = false;
  memset(&writer->context, 0, sizeof writer->context);
  memset(writer->sites, 0, sizeof writer->sites);
  memset(writer->name_by_address, 0, sizeof writer->name_by_address);
  memset(writer->name_by_content, 0, sizeof writer->name_by_content);
  hitrace__writer_publish(writer);
  /* A reader that sees the new sequence sees the header above. */
  atomic_store_explicit(&chunk->sequence, ++file->sequence,
                        memory_order_release);
}

int hitrace__recording_renew_chunk(struct hitrace__writer *writer,
                                   uint64_t now_ns) {
  struct hitrace__recording *recording = writer->recording;
  return_chunk(writer);
  if (recording->is_closed) return 0;
  struct hitrace__chunk_header *chunk = NULL;
  const int error = hitrace__file_take_chunk(&recording->file, &chunk);
  if (error == 0) open_chunk(writer, chunk, now_ns);
  if (error != -ENOBUFS) return error;
  if (recording->file.filled == NULL) atomic_store(&recording->is_full, true);
  return 0;
}
