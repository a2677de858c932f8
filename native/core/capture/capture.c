#include "core/capture/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/capture/control.h"
#include "core/capture/recorder.h"
#include "core/os/os.h"

enum {
  /* How soon we notice a dead owner, and a control file that was replaced. */
  CAPTURE_POLL_MS = 500,
  IDLE_POLL_MS = 5000,
};

static _Atomic bool is_watched;
static _Atomic bool has_thread;
static pthread_key_t main_exit_key;
static bool has_main_exit_key;

/* The lock guards everything below. */
static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static bool must_quit;
static bool has_warned;
/* The environment is read once, as another thread's setenv() would race. */
static char setting[PATH_MAX];
static char control_dir[PATH_MAX];
static struct hitrace__settings settings;
static struct hitrace__control control;
static bool is_capturing;
/* The control file's first word. Only the kernel reads it. */
static void *mapping;
static ino_t mapped_inode;

static void warn_once(int error) {
  /* Many containers have no writable /tmp, and no use for live capture. */
  const bool is_normal = setting[0] == '\0' && error != -EPERM &&
                         error != -EBADMSG && error != -ENOTDIR;
  if (has_warned || is_normal) return;
  has_warned = true;
  hitrace__warn("live capture is off: %s: %s", control_dir,
                error == -EBADMSG
                    ? "its control file is damaged; the next capture mends it"
                : error == -EPERM
                    ? "it must be this user's own directory, with mode 700"
                    : strerror(-error));
}

static void map_control_file(int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0) return;
  if (mapping != NULL && status.st_ino == mapped_inode) return;
  if (mapping != NULL) munmap(mapping, sizeof control);
  mapping = mmap(NULL, sizeof control, PROT_READ, MAP_SHARED, fd, 0);
  if (mapping == MAP_FAILED) mapping = NULL;
  mapped_inode = status.st_ino;
  /* The mapping holds this lock, which keeps systemd's cleaner of /tmp away. */
  flock(fd, LOCK_SH | LOCK_NB);
}

static int read_control_file(void) {
  int error =
      hitrace__control_prepare(setting[0] ? setting : NULL, control_dir);
  const int fd =
      error == 0 ? hitrace__control_open(control_dir, O_RDONLY) : error;
  if (fd < 0) return fd;
  map_control_file(fd);
  error = hitrace__control_read(fd, &control);
  close(fd);
  return error;
}

static bool is_shortage(int error) {
  return error == -EMFILE || error == -ENFILE || error == -ENOMEM;
}

/* Fails with -ENOTSUP if live capture is switched off. */
static int follow_control_file(bool is_first) {
  const uint32_t generation = control.generation;
  const bool was_capturing = is_capturing;
  const int error = read_control_file();
  /* That passes, and is just what somebody may be capturing to see. */
  if (is_shortage(error) && !is_first) return error;
  if (error != 0 && error != -ENOTSUP) warn_once(error);
  is_capturing =
      error == 0 && hitrace__control_is_capturing(control_dir, &control);
  if (is_capturing) {
    hitrace__control_capture_dir(control_dir, control.capture_id,
                                 settings.file.dir);
    settings.file.mode = (hitrace_mode)control.mode;
    settings.file.size = (uint64_t)control.size_kb * 1024;
    settings.min_level = (HiTrace_Output_Level)control.min_level;
    settings.prunes = !control.has_owner;
  }
  if (is_first || is_capturing != was_capturing ||
      control.generation != generation) {
    hitrace__recorder_set_capture(is_capturing ? &settings : NULL);
  }
  return error;
}

static void *watch(void *unused) {
  hitrace__lock(&lock);
  for (bool could_read = true; !must_quit;) {
    const void *word = could_read ? mapping : NULL;
    const uint32_t generation = control.generation;
    const int timeout_ms = is_capturing ? CAPTURE_POLL_MS : IDLE_POLL_MS;
    hitrace__unlock(&lock);
    const int error =
        word != NULL ? hitrace__os_wait(word, generation, timeout_ms) : -EFAULT;
    /* There is no word to sleep on while the file is missing or empty, and no
     * knowing its value while the file cannot be opened. */
    if (error != 0 && error != -ETIMEDOUT) usleep(CAPTURE_POLL_MS * 1000);
    hitrace__lock(&lock);
    if (error == -ETIMEDOUT) hitrace__recorder_carry_on();
    /* An idle process opens nothing, which could take a number from a program
     * that is moving its own descriptors. */
    if (error != -ETIMEDOUT || is_capturing ||
        hitrace__control_inode(control_dir) != mapped_inode) {
      const int failure = follow_control_file(false);
      could_read = failure == 0 || failure == -EBADMSG;
    }
  }
  has_thread = false;
  hitrace__growth_allow_thread(false);
  hitrace__recorder_set_capture(NULL);
  hitrace__unlock(&lock);
  return unused;
}

/* After pthread_exit() in main, a process lives until its last thread ends. */
static void quit(void *unused) {
  (void)unused;
  for (bool is_running = true; is_running; usleep(1000)) {
    hitrace__lock(&lock);
    must_quit = true;
    is_running = has_thread;
    if (is_running && mapping != NULL) hitrace__os_wake(mapping);
    hitrace__unlock(&lock);
  }
}

static void quit_with_main_thread(void) {
  if (has_main_exit_key && hitrace__os_is_main_thread()) {
    pthread_setspecific(main_exit_key, &main_exit_key);
  }
}

void hitrace__capture_startup(void) {
  has_main_exit_key = pthread_key_create(&main_exit_key, quit) == 0;
  quit_with_main_thread();
}

static void read_environment(void) {
  bool is_on = true;
  if (hitrace__parse_switch(hitrace__text_setting("HITRACE_CONTROL"), &is_on)) {
    hitrace__copy_string(setting, sizeof setting, is_on ? "" : "off");
  } else if (!hitrace__path_setting("HITRACE_CONTROL", setting)) {
    setting[0] = '\0';
  }
  hitrace__settings_describe_service(&settings);
}

void hitrace__capture_watch(void) {
  if (is_watched) return;
  hitrace__lock(&lock);
  if (!is_watched) {
    read_environment();
    quit_with_main_thread();
    if (follow_control_file(true) != -ENOTSUP && !must_quit) {
      has_thread = hitrace__os_start_thread(watch, "hitrace") == 0;
    }
    /* HITRACE_CONTROL=off also asks for a process with no thread of ours. */
    hitrace__growth_allow_thread(has_thread);
    /* Nothing would ever stop it. */
    if (is_capturing && !has_thread) hitrace__recorder_set_capture(NULL);
    is_watched = true;
  }
  hitrace__unlock(&lock);
}

void hitrace__capture_before_fork(void) { hitrace__lock(&lock); }

void hitrace__capture_after_fork(bool in_child) {
  if (in_child) {
    is_watched = false;
    has_thread = must_quit = false;
    quit_with_main_thread();
  }
  hitrace__unlock(&lock);
}
