#include "core/recorder.h"

#include <errno.h>
#include <stdlib.h>

#include "core/gate.h"
#include "core/listeners.h"
#include "core/os.h"
#include "core/settings.h"
#include "core/text.h"
#include "core/warn.h"

struct hitrace__recording {
  struct hitrace__file file;
  /* The recorder, and each thread that has a writer here. A thread can be in
   * mid-event when the recording stops, so the last to leave unmaps it. */
  uint32_t users;
  uint32_t writer_count;
  /* Writers of threads that exited, with room left in their chunks. */
  struct hitrace__writer *idle;
  uint32_t idle_count;
  bool has_counter;
  /* Lets threads drop events without taking the lock. */
  _Atomic bool is_full;
};

/* The lock guards everything below, and each recording but for `is_full`. */
static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct hitrace__settings settings;
/* The child of a fork makes its file at its first event, as most children only
 * call exec. Until then it has `is_on` and no `active`. */
static bool is_on;
static struct hitrace__recording *active;
static uint64_t chunk_serial;
static char script[sizeof((struct hitrace__file_header *)0)->script];

static void set_on(bool on) {
  is_on = on;
  if (on) {
    hitrace__gate_open();
  } else {
    hitrace__gate_close();
  }
  hitrace__listeners_notify(on);
}

static int open_recording(void) {
  struct hitrace__recording *recording = calloc(1, sizeof *recording);
  if (recording == NULL) return -ENOMEM;
  settings.file.script = script;
  const int error = hitrace__file_create(&recording->file, &settings.file);
  if (error != 0) {
    free(recording);
    return error;
  }
  recording->users = 1;
  recording->has_counter = hitrace__os_trusts_counter();
  active = recording;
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

static void close_recording(void) {
  hitrace__file_close(&active->file);
  release(active);
  active = NULL;
}

static void stop(enum hitrace__file_state state, int error) {
  if (is_on) set_on(false);
  if (active == NULL) return;
  hitrace__file_set_state(&active->file, state, error);
  close_recording();
}

static void warn_cannot_start(const char *dir, int error) {
  hitrace__warn("cannot record into %s: %s; the program goes on unrecorded",
                dir, strerror(-error));
}

static void fail(int error) {
  hitrace__warn("stopped recording into %s: %s; the program goes on",
                active->file.path,
                error == -ENOENT  ? "the file was removed"
                : error == -EBADF ? "the program closed its descriptor"
                                  : strerror(-error));
  stop(HITRACE__FILE_FAILED, error);
}

static int start(void) {
  const int error = open_recording();
  if (error == 0) set_on(true);
  return error;
}

int hitrace_recorder_start(const char *dir, hitrace_mode mode, size_t size_kb) {
  hitrace__lock(&lock);
  int error =
      is_on ? -EALREADY : hitrace__settings_from(&settings, dir, mode, size_kb);
  if (error == 0) error = start();
  hitrace__unlock(&lock);
  return error;
}

void hitrace_recorder_stop(void) {
  hitrace__lock(&lock);
  stop(HITRACE__FILE_STOPPED, 0);
  hitrace__unlock(&lock);
}

void hitrace__recorder_startup(void) {
  const char *dir = hitrace__os_setting("HITRACE_DIR");
  if (dir == NULL) return;
  hitrace__lock(&lock);
  int error = hitrace__settings_from_environment(&settings, dir);
  if (error == 0) error = start();
  if (error != 0) warn_cannot_start(dir, error);
  hitrace__unlock(&lock);
}

void hitrace__recorder_exit(void) {
  /* exit() from a signal handler can find this very thread holding the lock. */
  if (pthread_mutex_trylock(&lock.mutex) != 0) return;
  if (active != NULL) {
    hitrace__file_set_state(&active->file, HITRACE__FILE_EXITED, 0);
  }
  pthread_mutex_unlock(&lock.mutex);
}

void hitrace__recorder_set_script(const char *name) {
  if (!hitrace__os_is_main_thread()) return;
  hitrace__lock(&lock);
  hitrace__copy_string(script, sizeof script, name);
  if (active != NULL) {
    memcpy(active->file.header->script, script, sizeof script);
  }
  hitrace__unlock(&lock);
}

static void return_chunk(struct hitrace__writer *writer) {
  if (writer->capacity == 0) return;
  hitrace__file_return_chunk(&active->file, (void *)writer->chunk,
                             writer->clock.last_ns);
  writer->capacity = 0;
}

/* Short-lived threads would otherwise cost a chunk each. But an idle chunk is
 * never overwritten, so a ring keeps only a few. */
static bool may_keep_idle(const struct hitrace__writer *writer) {
  const struct hitrace__file *file = &active->file;
  return writer->capacity != 0 &&
         (file->filled == NULL || active->idle_count < file->chunk_limit / 8);
}

static void leave(struct hitrace__thread *self) {
  struct hitrace__writer *writer = self->writer;
  if (writer == NULL) return;
  self->writer = NULL;
  struct hitrace__recording *recording = writer->recording;
  if (recording == active && may_keep_idle(writer)) {
    writer->next_idle = active->idle;
    active->idle = writer;
    active->idle_count++;
  } else {
    if (recording == active) return_chunk(writer);
    free(writer);
  }
  release(recording);
}

void hitrace__recorder_leave(struct hitrace__thread *self) {
  hitrace__lock(&lock);
  leave(self);
  hitrace__unlock(&lock);
}

static struct hitrace__writer *take_idle_writer(void) {
  struct hitrace__writer *writer = active->idle;
  active->idle = writer->next_idle;
  active->idle_count--;
  struct hitrace__thread_record record = {
      .head = {.type = HITRACE__RECORD_THREAD, .size = sizeof record},
      .tid = hitrace__os_thread_id()};
  hitrace__os_thread_name(record.name);
  if (hitrace__writer_fits(writer, sizeof record)) {
    hitrace__writer_put(writer, &record, sizeof record);
  } else {
    return_chunk(writer);
  }
  return writer;
}

static struct hitrace__writer *new_writer(void) {
  struct hitrace__writer *writer = calloc(1, sizeof *writer);
  if (writer == NULL) {
    fail(-ENOMEM);
    return NULL;
  }
  writer->recording = active;
  writer->id = ++active->writer_count;
  writer->min_level = settings.min_level;
  writer->clock.has_counter = active->has_counter;
  return writer;
}

struct hitrace__writer *hitrace__recorder_join(struct hitrace__thread *self) {
  hitrace__lock(&lock);
  leave(self);
  if (is_on && active == NULL) {
    const int error = open_recording();
    if (error != 0) {
      warn_cannot_start(settings.file.dir, error);
      set_on(false);
    }
  }
  if (active != NULL) {
    self->writer = active->idle != NULL ? take_idle_writer() : new_writer();
  }
  if (self->writer != NULL) {
    self->writer->gate = hitrace__gate();
    self->writer->recording->users++;
    self->shared.state |= HITRACE__UNRECORDED;
    hitrace__thread_watch_exit(self);
  }
  hitrace__unlock(&lock);
  return self->writer;
}

static void open_chunk(struct hitrace__writer *writer,
                       struct hitrace__chunk_header *chunk, uint64_t now_ns) {
  chunk->base_ns = now_ns;
  chunk->wall_offset_ns = hitrace__os_wall_offset_ns();
  chunk->writer = writer->id;
  chunk->ordinal = writer->chunks_taken++;
  chunk->tid = hitrace__os_thread_id();
  chunk->follows_drop = writer->has_dropped;
  hitrace__os_thread_name(chunk->thread_name);

  writer->chunk = (char *)chunk;
  writer->capacity = active->file.chunk_size;
  writer->published = sizeof *chunk;
  writer->base_ns = now_ns;
  writer->serial = ++chunk_serial;
  writer->has_dropped = false;
  memset(&writer->context, 0, sizeof writer->context);
  memset(writer->name_by_address, 0, sizeof writer->name_by_address);
  memset(writer->name_by_content, 0, sizeof writer->name_by_content);
  hitrace__writer_publish(writer);
  /* A reader that sees the new sequence sees the header above. */
  atomic_store_explicit(&chunk->sequence, ++active->file.sequence,
                        memory_order_release);
}

bool hitrace__recorder_next_chunk(struct hitrace__writer *writer,
                                  uint64_t now_ns) {
  if (atomic_load_explicit(&writer->recording->is_full, memory_order_relaxed)) {
    writer->capacity = 0;
    return false;
  }
  hitrace__lock(&lock);
  if (writer->recording == active) {
    return_chunk(writer);
    struct hitrace__chunk_header *chunk = NULL;
    const int error = hitrace__file_take_chunk(&active->file, &chunk);
    if (error == 0) {
      open_chunk(writer, chunk, now_ns);
    } else if (error != -ENOBUFS) {
      fail(error);
    } else if (active->file.filled == NULL) {
      atomic_store(&active->is_full, true);
    }
  } else {
    writer->capacity = 0;
  }
  hitrace__unlock(&lock);
  return writer->capacity != 0;
}

void hitrace__recorder_count_drop(struct hitrace__writer *writer) {
  writer->has_dropped = true;
  atomic_fetch_add_explicit(&writer->recording->file.header->dropped, 1,
                            memory_order_relaxed);
}

void hitrace__recorder_before_fork(void) { hitrace__lock(&lock); }

void hitrace__recorder_after_fork(bool in_child) {
  if (in_child && active != NULL) {
    /* Only this thread came along, and the file is the parent's. */
    const struct hitrace__writer *writer = hitrace__self()->writer;
    active->users = writer != NULL && writer->recording == active ? 2 : 1;
    close_recording();
    hitrace__gate_open();
  }
  hitrace__unlock(&lock);
}
