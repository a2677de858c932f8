#include "core/record/retention.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format.h"
#include "common/text.h"

enum { KEPT = 20 };

struct leftover {
  int64_t last_used_ns;
  char name[NAME_MAX + 1];
};

struct shelf {
  struct leftover files[KEPT + 1];
  int count;
};

static bool has_our_suffix(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot != NULL && strcmp(dot, HITRACE__FILE_SUFFIX) == 0;
}

static bool read_dead_ring(int fd, struct hitrace__file_header *header,
                           struct stat *status) {
  return fstat(fd, status) == 0 && S_ISREG(status->st_mode) &&
         status->st_uid == geteuid() &&
         pread(fd, header, sizeof *header, 0) == sizeof *header &&
         memcmp(header->magic, HITRACE__FILE_MAGIC, sizeof header->magic) ==
             0 &&
         header->version == HITRACE__FORMAT_VERSION &&
         header->mode == HITRACE__FILE_RING &&
         header->state != HITRACE__FILE_SNAPSHOT &&
         flock(fd, LOCK_SH | LOCK_NB) == 0;
}

/* Not every file system notes a store to a mapping in the file's time. */
static int64_t last_used_ns(const struct hitrace__file_header *header,
                            const struct stat *status) {
  const int64_t modified =
      (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
  const int64_t wrapped =
      (int64_t)(header->overwritten_ns + (uint64_t)header->wall_offset_ns);
  return modified > wrapped ? modified : wrapped;
}

static void shelve(struct shelf *shelf, int dir_fd, const char *name,
                   int64_t used_ns) {
  struct leftover *oldest = &shelf->files[shelf->count++];
  oldest->last_used_ns = used_ns;
  hitrace__copy_string(oldest->name, sizeof oldest->name, name);
  if (shelf->count <= KEPT) return;
  for (struct leftover *file = shelf->files; file < shelf->files + KEPT;
       file++) {
    if (file->last_used_ns < oldest->last_used_ns) oldest = file;
  }
  unlinkat(dir_fd, oldest->name, 0);
  *oldest = shelf->files[--shelf->count];
}

void hitrace__prune_rings(const char *dir) {
  DIR *listing = opendir(dir);
  if (listing == NULL) return;
  /* Apart, so that short-lived children cannot push out the record of a crash.
   */
  struct shelf *shelves = calloc(2, sizeof *shelves);
  for (const struct dirent *entry;
       shelves != NULL && (entry = readdir(listing)) != NULL;) {
    if (!has_our_suffix(entry->d_name)) continue;
    const int fd = openat(dirfd(listing), entry->d_name,
                          O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) continue;
    struct hitrace__file_header header;
    struct stat status;
    if (read_dead_ring(fd, &header, &status)) {
      shelve(&shelves[header.state == HITRACE__FILE_RECORDING], dirfd(listing),
             entry->d_name, last_used_ns(&header, &status));
    }
    close(fd);
  }
  free(shelves);
  closedir(listing);
}
