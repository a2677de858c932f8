#include "core/record/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct copy {
  int from;
  int to;
  uint32_t chunk_size;
  uint32_t chunk_count;
  char path[PATH_MAX];
  char draft[PATH_MAX + sizeof HITRACE__DRAFT_SUFFIX];
  _Alignas(uint64_t) char buffer[HITRACE__MAX_CHUNK_SIZE];
};

static int read_part(struct copy *copy, off_t start, size_t from, size_t to) {
  const ssize_t size =
      pread(copy->from, copy->buffer + from, to - from, start + (off_t)from);
  return size < 0 ? -errno : (size_t)size < to - from ? -EIO : 0;
}

static int copy_header(struct copy *copy) {
  const int error = read_part(copy, 0, 0, HITRACE__FILE_HEADER_SIZE);
  if (error != 0) return error;
  struct hitrace__file_header *header = (void *)copy->buffer;
  header->state = HITRACE__FILE_SNAPSHOT;
  header->flags &= ~(uint32_t)HITRACE__MADE_AT_FORK;
  header->ended_ns = hitrace__os_boot_ns();
  memset(copy->buffer + HITRACE__DEATH_NOTE_OFFSET, 0,
         HITRACE__FILE_HEADER_SIZE - HITRACE__DEATH_NOTE_OFFSET);
  return hitrace__os_write(copy->to, copy->buffer, HITRACE__FILE_HEADER_SIZE);
}

static int copy_chunk(struct copy *copy, uint32_t index) {
  const struct hitrace__chunk_header *header = (void *)copy->buffer;
  const off_t start =
      HITRACE__FILE_HEADER_SIZE + (off_t)index * copy->chunk_size;
  /* The count first: the bytes that it covers no longer change. */
  int error = read_part(copy, start, 0, sizeof *header);
  const uint32_t used = (uint32_t)header->published;
  if (error != 0) return error;
  if (used < sizeof *header || used > copy->chunk_size) return -EIO;
  error = read_part(copy, start, sizeof *header, used);
  if (error != 0) return error;
  memset(copy->buffer + used, 0, copy->chunk_size - used);
  return hitrace__os_write(copy->to, copy->buffer, copy->chunk_size);
}

static int open_files(struct copy *copy, struct hitrace__file *file,
                      const char *dir) {
  if (snprintf(copy->path, sizeof copy->path, "%s%s", dir,
               strrchr(file->path, '/')) >= (int)sizeof copy->path) {
    return -ENAMETOOLONG;
  }
  (void)snprintf(copy->draft, sizeof copy->draft, "%s" HITRACE__DRAFT_SUFFIX,
                 copy->path);
  const int error = hitrace__make_directory(dir);
  if (error != 0) return error;
  if (access(copy->path, F_OK) == 0) return -EEXIST;
  copy->from = hitrace__growth_open_again(&file->growth);
  if (copy->from < 0) return copy->from;
  copy->to = hitrace__os_open(copy->draft, O_WRONLY | O_CREAT | O_EXCL);
  return copy->to < 0 ? copy->to : 0;
}

static int close_files(struct copy *copy, int error) {
  if (copy->from >= 0) close(copy->from);
  if (copy->to < 0) return error;
  if (close(copy->to) != 0 && error == 0) error = -errno;
  if (error == 0 && rename(copy->draft, copy->path) != 0) error = -errno;
  if (error != 0) unlink(copy->draft);
  return error;
}

int hitrace__snapshot(struct hitrace__file *file, const char *dir,
                      struct hitrace__lock *lock) {
  struct copy *copy = calloc(1, sizeof *copy);
  if (copy == NULL) return -ENOMEM;
  copy->from = copy->to = -1;
  copy->chunk_size = file->chunk_size;
  copy->chunk_count = file->chunk_count;
  int error = open_files(copy, file, dir);
  if (error == 0) error = copy_header(copy);

  const bool is_ring = file->ring != NULL;
  const int callers_errno = lock->saved_errno;
  if (!is_ring) hitrace__unlock(lock);
  for (uint32_t index = 0; error == 0 && index < copy->chunk_count; index++) {
    error = copy_chunk(copy, index);
  }
  error = close_files(copy, error);
  free(copy);
  errno = callers_errno;
  if (!is_ring) hitrace__lock(lock);
  return error;
}
