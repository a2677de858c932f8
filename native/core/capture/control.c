#include "core/capture/control.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/paths.h"
#include "core/capture/settings.h"
#include "core/os/os.h"

enum { VERSION = 1, LONGEST_NAME = 64 };

static const struct hitrace__control idle = {.version = VERSION,
                                             .min_level = HITRACE_LEVEL_INFO};

static uint64_t checksum(const struct hitrace__control *control) {
  uint64_t
      words[offsetof(struct hitrace__control, checksum) / sizeof(uint64_t)];
  memcpy(words, control, sizeof words);
  uint64_t sum = 0;
  for (size_t index = 0; index < sizeof words / sizeof *words; index++) {
    sum = hitrace__mix(sum + words[index]);
  }
  return sum;
}

static int store(int fd, struct hitrace__control control) {
  control.checksum = checksum(&control);
  return hitrace__os_write(fd, &control, sizeof control);
}

static void join(char out[PATH_MAX], const char *dir, const char *name) {
  (void)snprintf(out, PATH_MAX, "%.*s/%.*s", PATH_MAX - LONGEST_NAME - 2, dir,
                 LONGEST_NAME, name);
}

/* Whole or not at all, so that an empty file always means damage. */
static int create_file(const char *dir) {
  char path[PATH_MAX];
  char draft[PATH_MAX];
  char name[LONGEST_NAME];
  join(path, dir, "control");
  if (access(path, F_OK) == 0) return 0;
  (void)snprintf(name, sizeof name, "draft-%" PRIx64, hitrace__os_random());
  join(draft, dir, name);
  const int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return -errno;
  int error = store(fd, idle);
  close(fd);
  if (error == 0 && link(draft, path) != 0 && errno != EEXIST) error = -errno;
  unlink(draft);
  return error;
}

int hitrace__control_prepare(const char *setting, char dir[PATH_MAX]) {
  /* Not under TMPDIR or XDG_RUNTIME_DIR: a service and a shell must agree. */
  (void)snprintf(dir, PATH_MAX, "/tmp/hitrace-%u", (unsigned)geteuid());
  if (setting != NULL && strcasecmp(setting, "off") == 0) return -ENOTSUP;
  int error = setting != NULL ? hitrace__absolute_path(setting, dir) : 0;
  if (error == 0 && strlen(dir) > PATH_MAX - LONGEST_NAME - 2) {
    error = -ENAMETOOLONG;
  }
  if (error == 0) error = hitrace__make_directory(dir);
  if (error != 0) return error;

  struct stat status;
  if (lstat(dir, &status) != 0) return -errno;
  if (!S_ISDIR(status.st_mode)) return -ENOTDIR;
  if (status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO))) {
    return -EPERM;
  }
  return create_file(dir);
}

int hitrace__control_open(const char *dir, int flags) {
  char path[PATH_MAX];
  join(path, dir, "control");
  const int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  return fd >= 0 ? fd : -errno;
}

uint64_t hitrace__control_inode(const char *dir) {
  char path[PATH_MAX];
  struct stat status;
  join(path, dir, "control");
  return stat(path, &status) == 0 ? status.st_ino : 0;
}

int hitrace__control_parse(const void *bytes, size_t size,
                           struct hitrace__control *out) {
  memset(out, 0, sizeof *out);
  memcpy(out, bytes, size < sizeof *out ? size : sizeof *out);
  if (size >= sizeof *out && out->checksum == checksum(out) &&
      out->version == VERSION && out->min_level <= HITRACE_LEVEL_MAX &&
      (out->capture_id == 0 || (out->mode <= HITRACE_MODE_RING &&
                                hitrace__is_allowed_size(out->size_kb)))) {
    return 0;
  }
  const uint32_t generation = out->generation;
  *out = idle;
  out->generation = generation;
  return -EBADMSG;
}

int hitrace__control_read(int fd, struct hitrace__control *out) {
  int error = -EBADMSG;
  /* A read can overlap a write, but hardly three in a row. */
  for (int tries = 0; error != 0 && tries < 3; tries++) {
    char bytes[sizeof *out];
    const ssize_t size = pread(fd, bytes, sizeof bytes, 0);
    error = hitrace__control_parse(bytes, size > 0 ? (size_t)size : 0, out);
  }
  return error;
}

void hitrace__control_capture_dir(const char *dir, uint64_t capture_id,
                                  char out[PATH_MAX]) {
  char name[LONGEST_NAME];
  (void)snprintf(name, sizeof name, "capture-%" PRIu64, capture_id);
  join(out, dir, name);
}

static int open_directory(const char *path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool hitrace__control_is_capturing(const char *dir,
                                   const struct hitrace__control *control) {
  if (control->capture_id == 0) return false;
  char path[PATH_MAX];
  hitrace__control_capture_dir(dir, control->capture_id, path);
  const int fd = open_directory(path);
  if (fd < 0) return errno == EMFILE || errno == ENFILE;
  const bool is_on = !control->has_owner || flock(fd, LOCK_SH | LOCK_NB) != 0;
  close(fd);
  return is_on;
}

static int own_capture(const char *dir, uint64_t capture_id) {
  char path[PATH_MAX];
  hitrace__control_capture_dir(dir, capture_id, path);
  if (mkdir(path, 0700) != 0) return -errno;
  /* Stays open: the kernel drops the lock however this process ends. */
  const int fd = open_directory(path);
  return fd >= 0 && flock(fd, LOCK_EX) == 0 ? 0 : -errno;
}

static int read_control(const char *dir, struct hitrace__control *out) {
  const int fd = hitrace__control_open(dir, O_RDONLY);
  if (fd < 0) return fd;
  const int error = hitrace__control_read(fd, out);
  close(fd);
  return error;
}

static int replace_and_wake(int fd, struct hitrace__control *control) {
  struct hitrace__control stored;
  hitrace__control_read(fd, &stored);
  if (stored.generation != control->generation) return -EAGAIN;
  control->generation++;
  control->version = VERSION;
  const int error = store(fd, *control);
  if (error != 0) return error;
  void *word = mmap(NULL, sizeof *control, PROT_READ, MAP_SHARED, fd, 0);
  if (word == MAP_FAILED) return -errno;
  const int woken = hitrace__os_wake(word);
  munmap(word, sizeof *control);
  return woken;
}

static int write_control(const char *dir, struct hitrace__control *control) {
  /* Commands take turns on the directory; processes lock the file itself. */
  const int turn = open_directory(dir);
  if (turn < 0) return -errno;
  flock(turn, LOCK_EX);
  const int fd = hitrace__control_open(dir, O_RDWR);
  const int result = fd < 0 ? fd : replace_and_wake(fd, control);
  if (fd >= 0) close(fd);
  close(turn);
  return result;
}

const struct hitrace__control_binding hitrace__control_table = {
    .prepare = hitrace__control_prepare,
    .read = read_control,
    .write = write_control,
    .own_capture = own_capture,
    .is_capturing = hitrace__control_is_capturing,
    .capture_dir = hitrace__control_capture_dir,
};
