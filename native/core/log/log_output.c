#include "core/log/log_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/log/log_line.h"
#include "core/os/os.h"
#include "core/record/file.h"

enum { NS_PER_MS = 1000000, FIRST_FREE_FD = 3 };
enum destination { TO_STDERR, TO_STDOUT, TO_NOWHERE, TO_FILE };

/* Guards `file`, and the C library's time zone lock, across a fork. */
static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct {
  char path[PATH_MAX]; /* empty for a standard stream */
  dev_t device;
  ino_t inode;
} file;

static _Atomic int output_fd = STDERR_FILENO;
/* Whether a write could raise SIGPIPE or SIGXFSZ. */
static _Atomic bool may_signal = true;

/* What this thread knows until the clock reaches another second. */
static _Thread_local struct {
  time_t second;
  struct hitrace__log_origin origin;
} cache;

static bool is_our_file(const struct stat *status) {
  return status->st_dev == file.device && status->st_ino == file.inode;
}

/* Does not wait for a FIFO's reader, and never stands in for a closed stream.
 */
static int open_for_append(const char *path) {
  const int fd = open(
      path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
      0644);
  if (fd < 0) return -errno;
  if (fd >= FIRST_FREE_FD) return fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_FREE_FD);
  close(fd);
  return moved >= 0 ? moved : -EMFILE;
}

/* `kept_fd` is the descriptor that other threads may be writing to, or -1. */
static int open_file(int kept_fd) {
  int fd = open_for_append(file.path);
  if (fd == -ENOENT) {
    char dir[PATH_MAX];
    hitrace__copy_string(dir, (size_t)(strrchr(file.path, '/') - file.path) + 1,
                         file.path);
    if (dir[0] != '\0') hitrace__make_directory(dir);
    fd = open_for_append(file.path);
  }
  if (fd < 0) return fd;

  struct stat status = {0};
  fstat(fd, &status);
  file.device = status.st_dev;
  file.inode = status.st_ino;
  may_signal = true;
  if (kept_fd >= 0 && dup3(fd, kept_fd, O_CLOEXEC) >= 0) {
    close(fd);
  } else {
    output_fd = fd;
  }
  return 0;
}

/* Log rotation moves the file away, and a daemon may close our descriptor and
 * get its number for a file of its own. */
static void check_file(void) {
  struct stat held;
  struct stat named;
  struct rlimit limit;
  const bool is_held = fstat(output_fd, &held) == 0 && is_our_file(&held);
  if (is_held && stat(file.path, &named) == 0 && is_our_file(&named)) {
    may_signal = !S_ISREG(held.st_mode) ||
                 getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
                 limit.rlim_cur != RLIM_INFINITY;
  } else if (open_file(is_held ? output_fd : -1) != 0 && !is_held) {
    may_signal = true;
    output_fd = STDERR_FILENO;
  }
}

/* Only a path with a slash or a dot counts, so that a slip makes no file. */
static enum destination destination_setting(void) {
  const struct hitrace__text value = hitrace__text_setting("HITRACE_LOG");
  if (memchr(value.data, '/', value.size) != NULL ||
      memchr(value.data, '.', value.size) != NULL) {
    return TO_FILE;
  }
  bool is_on = true;
  if (hitrace__parse_switch(value, &is_on)) {
    return is_on ? TO_STDERR : TO_NOWHERE;
  }
  return (enum destination)hitrace__choice_setting(
      "HITRACE_LOG", "stderr|stdout|off|./a/file's/path", TO_STDERR);
}

bool hitrace__log_output_start(void) {
  const enum destination destination = destination_setting();
  hitrace__log_line_start(
      hitrace__choice_setting("HITRACE_LOG_FORMAT", "text|json", 0) == 1);
  if (destination == TO_STDOUT) output_fd = STDOUT_FILENO;
  if (destination != TO_FILE) return destination != TO_NOWHERE;

  const bool has_path = hitrace__path_setting("HITRACE_LOG", file.path);
  const int error = has_path ? open_file(-1) : 0;
  if (error != 0) {
    hitrace__warn("cannot open HITRACE_LOG=%s, so logging to stderr: %s",
                  file.path, strerror(-error));
  }
  if (!has_path || error != 0) file.path[0] = '\0';
  return true;
}

static void refresh(time_t second) {
  hitrace__lock(&lock);
  cache.second = second;
  cache.origin.pid = (uint32_t)getpid();
  cache.origin.tid = hitrace__os_thread_id();
  hitrace__log_date(second, cache.origin.date);
  if (file.path[0] != '\0') check_file();
  hitrace__unlock(&lock);
}

/* A longer write to one of these can be split by another writer's. */
static bool is_pipe_or_socket(int fd) {
  struct stat status;
  return fstat(fd, &status) != 0 || S_ISFIFO(status.st_mode) ||
         S_ISSOCK(status.st_mode);
}

static int write_line(const struct hitrace__log_line *line) {
  const int fd = output_fd;
  const ssize_t written = may_signal ? 0 : write(fd, line->bytes, line->size);
  const size_t done = written > 0 ? (size_t)written : 0;
  if (done == line->size) return 0;
  return hitrace__os_write(fd, line->bytes + done, line->size - done);
}

static void warn_of_lost_lines(int error) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (error == -EPIPE || atomic_flag_test_and_set(&has_warned)) return;
  hitrace__warn("log lines are being lost: cannot write to %s: %s",
                file.path[0] != '\0' ? file.path : "the log's stream",
                strerror(-error));
}

int hitrace__log_output(const struct hitrace__log_entry *entry,
                        const hitrace_context *context) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (now.tv_sec != cache.second || cache.origin.pid == 0) refresh(now.tv_sec);
  struct hitrace__log_origin *origin = &cache.origin;
  origin->millisecond = (uint32_t)(now.tv_nsec / NS_PER_MS);

  char bytes[PIPE_BUF];
  struct hitrace__log_line line = {.bytes = bytes, .room = sizeof bytes};
  hitrace__log_lay_out(&line, entry, origin, context);
  char *more = NULL;
  if (line.is_cut && !is_pipe_or_socket(output_fd)) {
    line.room = HITRACE__LOG_HEAD_ROOM +
                entry->message.size * HITRACE__LOG_MAX_ESCAPE_SIZE;
    more = malloc(line.room);
    if (more != NULL) {
      line.bytes = more;
      hitrace__log_lay_out(&line, entry, origin, context);
    }
  }

  int error = write_line(&line);
  if (error == -EBADF && file.path[0] != '\0') {
    refresh(now.tv_sec);
    error = write_line(&line);
  }
  free(more);
  if (error != 0) warn_of_lost_lines(error);
  return error;
}

static void before_fork(void) { hitrace__lock(&lock); }

static void after_fork_in_parent(void) { hitrace__unlock(&lock); }

static void after_fork_in_child(void) {
  cache.origin.pid = 0;
  hitrace__unlock(&lock);
}

__attribute__((constructor(101))) static void watch_forks(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
