#include "core/capture/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/text.h"
#include "core/base/gate.h"
#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/capture/listeners.h"
#include "core/capture/reach.h"
#include "core/os/os.h"
#include "core/record/recording.h"
#include "core/record/retention.h"
#include "core/record/snapshot.h"

struct wish {
  struct hitrace__settings settings;
  bool is_wanted;
};

/* The lock guards everything below, and each recording. */
static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct wish own;
static struct wish capture;
/* Until it does, the gate stays open, so that the first marker finds out. */
static bool knows_of_capture;
static bool has_forked_as_root;
static bool can_child_record = true;
/* Node forks only to call exec. */
static _Atomic bool is_interpreter;
/* The file of the chosen wish. The child of a fork can have none yet. */
static struct hitrace__recording *active;
static struct hitrace__file_header *_Atomic active_header;
static char script[sizeof active_header->script];
static char context[sizeof active_header->context];

static void set_active(struct hitrace__recording *recording) {
  active = recording;
  active_header = recording != NULL ? recording->file.header : NULL;
}

struct hitrace__file_header *hitrace__recorder_header(void) {
  return active_header;
}

static struct wish *chosen(void) {
  return own.is_wanted ? &own : capture.is_wanted ? &capture : NULL;
}

/* Makes every thread look again at its next marker. */
static void announce(void) {
  if (chosen() != NULL || !knows_of_capture) {
    hitrace__gate_open();
  } else {
    hitrace__gate_close();
  }
  hitrace__listeners_notify(chosen() != NULL);
}

static void close_active(enum hitrace__file_state state, int error) {
  if (active == NULL) return;
  struct hitrace__recording *recording = active;
  set_active(NULL);
  hitrace__file_finish(&recording->file, state, error);
  hitrace__recording_close(recording);
}

/* A process has one recording at a time, so a capture reads the program's. */
static void lend_to_capture(void) {
  if (active == NULL || !own.is_wanted || !capture.is_wanted) return;
  char link[PATH_MAX];
  if (snprintf(link, sizeof link, "%s%s", capture.settings.file.dir,
               strrchr(active->file.path, '/')) < (int)sizeof link) {
    (void)!symlink(active->file.path, link);
  }
}

/* A live process comes before the rings of dead ones. */
static bool has_made_room(const struct wish *wish, int error) {
  return (error == -ENOSPC || error == -EDQUOT) && wish->settings.prunes &&
         hitrace__remove_a_ring(wish->settings.file.dir);
}

static int open_wish(struct wish *wish) {
  struct hitrace__settings *settings = &wish->settings;
  struct hitrace__recording *recording = NULL;
  settings->file.script = script;
  int error = 0;
  do {
    error = hitrace__recording_open(&settings->file, &recording);
  } while (has_made_room(wish, error));
  wish->is_wanted = error == 0;
  if (error != 0) return error;
  close_active(HITRACE__FILE_STOPPED, 0);
  set_active(recording);
  memcpy(active->file.header->context, context, sizeof context);
  lend_to_capture();
  if (settings->prunes) {
    hitrace__prune_rings(settings->file.dir, hitrace__budget_of(settings));
  } else if (settings->file.is_made_at_fork) {
    hitrace__prune_unused(settings->file.dir);
  }
  return 0;
}

static void open_chosen(void) {
  for (struct wish *wish; active == NULL && (wish = chosen()) != NULL;) {
    const int error = open_wish(wish);
    if (error != 0) hitrace__warn_cannot_record(wish->settings.file.dir, error);
  }
  announce();
}

static void fail(int error) {
  const char *dir = chosen()->settings.file.dir;
  if (error == -EBADF && hitrace__is_outside_root(dir)) {
    hitrace__warn_cannot_record(dir, -ENOENT);
    chosen()->is_wanted = false;
    close_active(HITRACE__FILE_FAILED, -ENOENT);
  } else if (error == -EBADF) {
    /* The program closed our descriptor, and may no longer open the file. It
     * can still be able to make a new one. */
    close_active(HITRACE__FILE_STOPPED, 0);
  } else {
    hitrace__warn("stopped recording into %s: %s; the program goes on",
                  active->file.path,
                  error == -ENOENT ? "the file was removed" : strerror(-error));
    chosen()->is_wanted = false;
    close_active(HITRACE__FILE_FAILED, error);
  }
  open_chosen();
}

int hitrace_recorder_start(const char *dir, hitrace_mode mode, size_t size_kb) {
  hitrace__lock(&lock);
  int error = own.is_wanted
                  ? -EALREADY
                  : hitrace__settings_from(&own.settings, dir, mode, size_kb);
  if (error == 0) error = open_wish(&own);
  if (error == 0) announce();
  hitrace__unlock(&lock);
  return error;
}

void hitrace_recorder_stop(void) {
  hitrace__lock(&lock);
  if (own.is_wanted) {
    own.is_wanted = false;
    close_active(HITRACE__FILE_STOPPED, 0);
    open_chosen();
  }
  hitrace__unlock(&lock);
}

int hitrace_recorder_snapshot(const char *dir) {
  if (dir == NULL || dir[0] == '\0') return -EINVAL;
  hitrace__lock(&lock);
  if (active == NULL) open_chosen();
  const int error =
      active != NULL ? hitrace__snapshot(&active->file, dir, &lock) : -ENODATA;
  hitrace__unlock(&lock);
  return error;
}

void hitrace__recorder_set_capture(const struct hitrace__settings *settings) {
  hitrace__lock(&lock);
  knows_of_capture = true;
  if (settings == NULL ||
      strcmp(settings->file.dir, capture.settings.file.dir) != 0) {
    if (chosen() == &capture) close_active(HITRACE__FILE_STOPPED, 0);
    capture.is_wanted = settings != NULL;
  }
  if (settings != NULL) {
    capture.settings = *settings;
  } else {
    /* So that the same capture can be joined again. */
    capture.settings.file.dir[0] = '\0';
  }
  lend_to_capture();
  open_chosen();
  hitrace__unlock(&lock);
}

void hitrace__recorder_startup(void) {
  hitrace__reach_startup();
  char dir[PATH_MAX];
  if (!hitrace__path_setting("HITRACE_DIR", dir)) return;
  hitrace__lock(&lock);
  const int error = hitrace__settings_from_environment(&own.settings, dir);
  if (error != 0) hitrace__warn_cannot_record(dir, error);
  own.is_wanted = error == 0;
  open_chosen();
  hitrace__unlock(&lock);
}

void hitrace__recorder_exit(void) {
  /* exit() from a signal handler can find this very thread holding the lock. */
  for (int tries = 0; pthread_mutex_trylock(&lock.mutex) != 0; tries++) {
    if (tries == 100) return;
    usleep(100);
  }
  if (active != NULL) {
    hitrace__file_finish(&active->file, HITRACE__FILE_EXITED, 0);
  }
  if (has_forked_as_root) hitrace__prune_unused(own.settings.file.dir);
  pthread_mutex_unlock(&lock.mutex);
}

/* `kept` is for later recordings, and `offset` is its place in a header. */
static void describe(char *kept, size_t size, size_t offset, const char *text) {
  if (!hitrace__os_is_main_thread()) return;
  hitrace__lock(&lock);
  hitrace__copy_string(kept, size, text);
  if (active != NULL) memcpy((char *)active->file.header + offset, kept, size);
  hitrace__unlock(&lock);
}

void hitrace__recorder_set_script(const char *name) {
  is_interpreter = true;
  describe(script, sizeof script, offsetof(struct hitrace__file_header, script),
           name);
}

void hitrace__recorder_set_context(const char *name) {
  describe(context, sizeof context,
           offsetof(struct hitrace__file_header, context), name);
}

static void carry_on(void) {
  if (active != NULL && active->file.header->idle_forks != 0)
    active->file.header->idle_forks = 0;
}

void hitrace__recorder_carry_on(void) {
  hitrace__lock(&lock);
  carry_on();
  hitrace__unlock(&lock);
}

static void leave(struct hitrace__thread *self) {
  if (self->writer != NULL) hitrace__recording_remove_writer(self->writer);
  self->writer = NULL;
}

void hitrace__recorder_leave(struct hitrace__thread *self) {
  hitrace__lock(&lock);
  leave(self);
  hitrace__unlock(&lock);
}

struct hitrace__writer *hitrace__recorder_join(struct hitrace__thread *self) {
  hitrace__lock(&lock);
  if (active == NULL) open_chosen();
  if (self->writer != NULL && self->writer->recording != active) leave(self);
  if (self->writer == NULL && active != NULL) {
    self->writer = hitrace__recording_add_writer(active);
    if (self->writer == NULL) fail(-ENOMEM);
  }
  if (self->writer != NULL) {
    carry_on();
    self->writer->gate = hitrace__gate();
    self->writer->min_level = chosen()->settings.min_level;
    self->shared.state |= HITRACE__UNRECORDED;
  }
  hitrace__unlock(&lock);
  return self->writer;
}

bool hitrace__recorder_next_chunk(struct hitrace__writer *writer,
                                  uint64_t now_ns) {
  if (atomic_load_explicit(&writer->recording->is_full, memory_order_relaxed)) {
    writer->capacity = 0;
    return false;
  }
  /* Before the lock, unless the chunk is being taken from this writer. */
  const struct hitrace__file *file = &writer->recording->file;
  const bool searches = file->ring != NULL && writer->capacity != 0;
  struct hitrace__loose_ends ends = {0};
  if (searches)
    ends = hitrace__find_loose_ends((void *)writer->chunk, file->chunk_size);

  hitrace__lock(&lock);
  int error =
      hitrace__recording_renew_chunk(writer, searches ? &ends : NULL, now_ns);
  while (error != 0 && has_made_room(chosen(), error)) {
    error = hitrace__recording_renew_chunk(writer, NULL, now_ns);
  }
  if (error != 0) fail(error);
  const bool has_chunk = writer->held != NULL;
  hitrace__unlock(&lock);
  return has_chunk;
}

void hitrace__recorder_before_fork(void) {
  hitrace__lock(&lock);
  if (is_interpreter) return;
  if (active != NULL) active->file.header->idle_forks++;
  /* So that the next marker shows that this process has carried on. */
  if (active != NULL) hitrace__gate_open();
  can_child_record =
      !own.is_wanted || hitrace__check_reach(own.settings.file.dir);
  if (!can_child_record && active != NULL) {
    active->file.header->flags |= HITRACE__LOST_A_CHILD;
  }
  has_forked_as_root |= own.is_wanted && geteuid() == 0;
}

/* The file is the parent's, and only this thread came along. */
static void leave_parents_file(void) {
  struct hitrace__recording *recording = active;
  struct hitrace__thread *self = hitrace__self();
  const bool has_writer =
      self->writer != NULL && self->writer->recording == recording;
  set_active(NULL);
  recording->users = 1 + has_writer;
  if (hitrace__recording_close(recording) != 0 && has_writer) leave(self);
}

void hitrace__recorder_after_fork(bool in_child) {
  if (in_child) {
    if (active != NULL) leave_parents_file();
    has_forked_as_root = knows_of_capture = false;
    own.is_wanted &= can_child_record;
    hitrace__gate_open();
  }
  hitrace__unlock(&lock);
}

void hitrace__recorder_start_child(void) {
  hitrace__lock(&lock);
  if (own.is_wanted && !is_interpreter && geteuid() == 0) {
    own.settings.file.is_made_at_fork = true;
    /* A failure is met again, and told, if the child has an event. */
    open_wish(&own);
    own.is_wanted = true;
    own.settings.file.is_made_at_fork = false;
  }
  hitrace__unlock(&lock);
}
