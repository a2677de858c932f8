#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "reader/stream/state.h"

enum { NS_PER_SECOND = 1000000000 };

const char *hitrace__source_state_name(enum hitrace__source_state state) {
  static const char *const names[] = {"live",   "stopped", "exited",
                                      "killed", "failed",  "snapshot"};
  return names[state];
}

int64_t hitrace__boot_time_now(const struct hitrace__reader *reader) {
  struct timespec now = {0};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec -
         reader->boot_clock_lead_ns;
}

int64_t hitrace__sane_wall_offset(int64_t offset_ns) {
  const int64_t largest = INT64_MAX - 4 * HITRACE__LATEST_NS;
  if (offset_ns > largest) return largest;
  return hitrace__later(offset_ns, -HITRACE__LATEST_NS);
}

ptrdiff_t hitrace__read_at(int fd, void *bytes, size_t size, uint64_t offset) {
  size_t done = 0;
  while (done < size) {
    const ssize_t got =
        pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
    if (got == 0) break;
    if (got > 0) done += (size_t)got;
    if (got < 0 && errno != EINTR) return -1;
  }
  /* Orders this copy before the next, as the writer's release stores need. */
  atomic_thread_fence(memory_order_acquire);
  return (ptrdiff_t)done;
}

static bool has_sane_sizes(const struct hitrace__file_header *header) {
  return header->version != 0 &&
         header->header_size == HITRACE__FILE_HEADER_SIZE &&
         header->chunk_size >= HITRACE__MIN_CHUNK_SIZE &&
         header->chunk_size <= HITRACE__MAX_CHUNK_SIZE &&
         header->chunk_size % HITRACE__RECORD_ALIGNMENT == 0;
}

static bool read_header(struct hitrace__reader *reader, const char *path,
                        int fd, struct hitrace__file_header *header) {
  memset(header, 0, sizeof *header);
  const ptrdiff_t got = hitrace__read_at(fd, header, sizeof *header, 0);
  const size_t size = (size_t)got;
  const size_t magic =
      size < sizeof header->magic ? size : sizeof header->magic;
  if (got < 0) {
    hitrace__add_errno(reader, path, errno);
  } else if (memcmp(header->magic, HITRACE__FILE_MAGIC, magic) != 0) {
    hitrace__add_problem(reader, path, "FOREIGN", "is not a hitrace recording");
  } else if (header->version > HITRACE__FORMAT_VERSION) {
    hitrace__add_problem(reader, path, "NEWER",
                         "has format %" PRIu32
                         ", and this hitrace reads format %d; use a newer one",
                         header->version, HITRACE__FORMAT_VERSION);
  } else if (size < sizeof *header) {
    hitrace__add_problem(reader, path, "CUT",
                         "is cut short: it has only %zu bytes of its header",
                         size);
  } else if (!has_sane_sizes(header)) {
    hitrace__add_problem(reader, path, "DAMAGED", "has a damaged header");
  } else {
    return true;
  }
  return false;
}

/* A file is opened again when its turn comes. Live ones go last, since one that
 * is removed meanwhile can then still be read. */
static void close_some(struct hitrace__reader *reader, size_t most_left) {
  for (int closes_live = 0; closes_live < 2 && reader->open_fds > most_left;
       closes_live++) {
    for (size_t i = reader->files.count;
         i-- != 0 && reader->open_fds > most_left;) {
      struct file *file = hitrace__file_at(reader, i);
      if (closes_live || !file->locked) hitrace__close_file(reader, file);
    }
  }
}

static int open_among_many(struct hitrace__reader *reader, const char *path) {
  const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  if (reader->open_fds >= reader->max_open_fds)
    close_some(reader, reader->max_open_fds / 2);
  const int fd = open(path, flags);
  if (fd >= 0 || (errno != EMFILE && errno != ENFILE)) return fd;
  /* The rest of the program needs some too. */
  reader->max_open_fds = reader->open_fds / 2 + 1;
  close_some(reader, 0);
  return open(path, flags);
}

int hitrace__open_file(struct hitrace__reader *reader, const char *path,
                       struct hitrace__file_header *header) {
  /* O_NONBLOCK, or a FIFO with a recording's name would hang us. */
  const int fd = open_among_many(reader, path);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0) {
    hitrace__add_errno(reader, path, errno);
  } else if (!S_ISREG(status.st_mode)) {
    hitrace__add_problem(reader, path, "FOREIGN", "is not a regular file");
  } else if (read_header(reader, path, fd, header)) {
    reader->open_fds++;
    return fd;
  }
  if (fd >= 0) close(fd);
  return -1;
}

void hitrace__close_file(struct hitrace__reader *reader, struct file *file) {
  if (file->fd < 0) return;
  close(file->fd);
  file->fd = -1;
  reader->open_fds--;
}

bool hitrace__reopen_file(struct hitrace__reader *reader, struct file *file) {
  if (file->fd >= 0) return true;
  if (file->gone) return false;
  struct hitrace__file_header header;
  file->fd = hitrace__open_file(reader, file->info.path, &header);
  if (file->fd >= 0 && header.file_key != file->info.key) {
    hitrace__close_file(reader, file);
    hitrace__add_problem(reader, file->info.path, "MISSING",
                         "was replaced while it was being read");
  }
  file->gone = file->fd < 0;
  return !file->gone;
}

bool hitrace__is_locked(int fd) {
  if (flock(fd, LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
  flock(fd, LOCK_UN);
  return false;
}

bool hitrace__reread_header(const struct file *file,
                            struct hitrace__file_header *header) {
  const size_t size = sizeof *header;
  return hitrace__read_at(file->fd, header, size, 0) == (ptrdiff_t)size;
}

enum hitrace__source_state hitrace__state_of(
    const struct hitrace__file_header *header, bool locked) {
  switch ((uint32_t)header->state) {
    case HITRACE__FILE_STOPPED:
      return HITRACE__SOURCE_STOPPED;
    case HITRACE__FILE_EXITED:
      return HITRACE__SOURCE_EXITED;
    case HITRACE__FILE_FAILED:
      return HITRACE__SOURCE_FAILED;
    case HITRACE__FILE_SNAPSHOT:
      return HITRACE__SOURCE_SNAPSHOT;
    default:
      if (locked) return HITRACE__SOURCE_LIVE;
      return hitrace__may_have_daemonised(header) ? HITRACE__SOURCE_EXITED
                                                  : HITRACE__SOURCE_KILLED;
  }
}

void hitrace__update_state(struct hitrace__reader *reader, struct file *file) {
  /* The lock first: a process that exits in between is not taken for killed. */
  bool locked = hitrace__is_locked(file->fd);
  hitrace__read_at(file->fd, &file->death, sizeof file->death,
                   HITRACE__DEATH_NOTE_OFFSET);
  /* A child that has yet to run still holds the lock of its ended parent. */
  if (file->death.waited != 0) locked = false;
  struct hitrace__file_header header = {0};
  struct hitrace__source *info = &file->info;
  const bool readable = hitrace__reread_header(file, &header);
  info->state = hitrace__state_of(&header, locked && readable);
  info->error = info->state == HITRACE__SOURCE_FAILED ? (int)header.error : 0;
  file->locked = locked && readable;
  file->chunk_count = header.chunk_count;
  if (info->state != HITRACE__SOURCE_KILLED) {
    const bool live = info->state == HITRACE__SOURCE_LIVE;
    const uint64_t ended_ns =
        live ? (uint64_t)hitrace__boot_time_now(reader) : header.ended_ns;
    info->ended_ns =
        hitrace__later(info->ended_ns, hitrace__timeline(file, ended_ns));
  }
  /* A note says that it died, whatever it did last. */
  if (info->state == HITRACE__SOURCE_EXITED &&
      header.state == HITRACE__FILE_RECORDING &&
      (file->death.cause != HITRACE__NOTED_NOTHING || file->death.waited > 1)) {
    info->state = HITRACE__SOURCE_KILLED;
  }
  if (info->state == HITRACE__SOURCE_KILLED &&
      file->death.cause != HITRACE__NOTED_NOTHING) {
    const uint64_t noted_ns = header.started_ns + (uint64_t)file->death.time_ns;
    info->ended_ns =
        hitrace__later(info->ended_ns, hitrace__timeline(file, noted_ns));
  }
  info->lost_a_child = (header.flags & HITRACE__LOST_A_CHILD) != 0;
  info->daemonised = info->state == HITRACE__SOURCE_EXITED &&
                     hitrace__may_have_daemonised(&header);
  if (readable) hitrace__name_process(reader, file->process, &header);
}
