#include "core/app_event/app_event_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/variables.h"
#include "core/os/os.h"
#include "core/record/file.h"

#define NAME_START "app_event_"
#define NAME_END ".log"
enum { DAY_DIGITS = 8, NAME_ROOM = 32, TAIL_STEP = 4096 };

/* Our files, oldest first. */
struct listing {
  struct dirent **entries;
  int count;
};

/* What the other days' files took when last measured, and what would show that
 * to be out of date. */
static struct {
  uint64_t size;
  ino_t dir_inode;
  uint32_t day;
  time_t second;
} others;

int hitrace__event_dir(char out[PATH_MAX]) {
  if (hitrace__path_setting("HITRACE_EVENT_DIR", out)) return 0;

  const char *state = hitrace__os_setting("XDG_STATE_HOME");
  const bool has_state = state != NULL && state[0] == '/';
  const char *base = has_state ? state : hitrace__os_setting("HOME");
  if (base == NULL || base[0] != '/') return -EDESTADDRREQ;
  const int size = snprintf(out, PATH_MAX, "%s%s/hitrace/events", base,
                            has_state ? "" : "/.local/state");
  return size < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int has_our_name(const struct dirent *entry) {
  if (strncmp(entry->d_name, NAME_START, strlen(NAME_START)) != 0) return false;
  const char *day = entry->d_name + strlen(NAME_START);
  return strspn(day, "0123456789") == DAY_DIGITS &&
         strcmp(day + DAY_DIGITS, NAME_END) == 0;
}

static struct listing list_files(const char *dir) {
  struct listing files = {NULL, 0};
  files.count = scandir(dir, &files.entries, has_our_name, alphasort);
  return files;
}

static void free_listing(struct listing files) {
  for (int index = 0; index < files.count; index++) free(files.entries[index]);
  free((void *)files.entries);
}

/* -1 unless it is a regular file: a link or a directory is not ours. */
static int64_t size_of(int dir_fd, const char *name) {
  struct stat status;
  return fstatat(dir_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                 S_ISREG(status.st_mode)
             ? status.st_size
             : -1;
}

/* Locking the directory itself leaves no lock file behind. A file system that
 * has no locks still keeps whole appends apart. */
static int lock_directory(const char *dir) {
  const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return -errno;
  while (flock(fd, LOCK_EX) != 0 && errno == EINTR) continue;
  return fd;
}

/* Closing is not enough: a child that is being spawned shares the lock. */
static void unlock_directory(int fd) {
  flock(fd, LOCK_UN);
  close(fd);
}

/* Deletes until our files take at most `allowed`. Returns what they take. */
static uint64_t delete_oldest(const char *dir, int dir_fd, uint64_t allowed) {
  const struct listing files = list_files(dir);
  uint64_t used = 0;
  bool is_full = false;
  for (int index = files.count - 1; index >= 0; index--) {
    const char *name = files.entries[index]->d_name;
    const int64_t size = size_of(dir_fd, name);
    if (size < 0) continue;
    is_full = is_full || used + (uint64_t)size > allowed;
    if (!is_full || unlinkat(dir_fd, name, 0) != 0) used += (uint64_t)size;
  }
  free_listing(files);
  return used;
}

static uint64_t size_or_zero(int dir_fd, const char *name) {
  const int64_t size = size_of(dir_fd, name);
  return size > 0 ? (uint64_t)size : 0;
}

static void make_room(const char *dir, int dir_fd, uint32_t day,
                      const char *name, uint64_t allowed) {
  struct stat status = {0};
  fstat(dir_fd, &status);
  const time_t second = time(NULL);
  if (others.dir_inode == status.st_ino && others.day == day &&
      others.second == second &&
      others.size + size_or_zero(dir_fd, name) <= allowed) {
    return;
  }
  const uint64_t used = delete_oldest(dir, dir_fd, allowed);
  const uint64_t own = size_or_zero(dir_fd, name);
  others.size = used > own ? used - own : 0;
  others.dir_inode = status.st_ino;
  others.day = day;
  others.second = second;
}

/* Where the last whole line ends. A writer that was killed can leave part of a
 * line after it, which no caller was told had been stored. */
static off_t end_of_lines(int fd, off_t size) {
  char tail[TAIL_STEP];
  off_t end = size;
  for (off_t step = 1; end > 0; step = end < TAIL_STEP ? end : TAIL_STEP) {
    if (pread(fd, tail, (size_t)step, end - step) != step) return size;
    const char *newline = memrchr(tail, '\n', (size_t)step);
    if (newline != NULL) return end - step + (newline - tail) + 1;
    end -= step;
  }
  return 0;
}

static int append_whole(int fd, struct hitrace__text line) {
  struct stat status;
  if (fstat(fd, &status) != 0) return -errno;
  if (!S_ISREG(status.st_mode)) return -EINVAL;
  const off_t end = end_of_lines(fd, status.st_size);
  if (end != status.st_size && ftruncate(fd, end) != 0) return -errno;

  const int error = hitrace__os_write(fd, line.data, line.size);
  /* If this fails too, the next append cuts the torn line off. */
  if (error != 0) (void)!ftruncate(fd, end);
  return error;
}

int hitrace__event_files_append(const char *dir, uint32_t day,
                                struct hitrace__text line, uint64_t quota) {
  int dir_fd = lock_directory(dir);
  if (dir_fd == -ENOENT) {
    const int error = hitrace__make_directory(dir);
    dir_fd = error != 0 ? error : lock_directory(dir);
  }
  if (dir_fd < 0) return dir_fd;

  char name[NAME_ROOM];
  (void)snprintf(name, sizeof name, NAME_START "%0*u" NAME_END, DAY_DIGITS,
                 day);
  make_room(dir, dir_fd, day, name, quota > line.size ? quota - line.size : 0);
  const int fd = openat(
      dir_fd, name,
      O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  int error = fd < 0 ? -errno : append_whole(fd, line);
  if (fd >= 0 && close(fd) != 0 && error == 0) error = -errno;
  unlock_directory(dir_fd);
  return error;
}

int hitrace__event_files_clear(const char *dir) {
  const int dir_fd = lock_directory(dir);
  if (dir_fd < 0) return dir_fd == -ENOENT ? 0 : dir_fd;
  const struct listing files = list_files(dir);
  int error = files.count < 0 ? -errno : 0;
  for (int index = 0; index < files.count; index++) {
    const char *name = files.entries[index]->d_name;
    if (size_of(dir_fd, name) >= 0 && unlinkat(dir_fd, name, 0) != 0) {
      error = -errno;
    }
  }
  free_listing(files);
  unlock_directory(dir_fd);
  return error;
}
