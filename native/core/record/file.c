#include "core/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "core/id/ids.h"
#include "core/os/os.h"

/* A small file has small chunks, so that many threads can each hold one. */
enum { WANTED_CHUNKS = 64 };

struct hitrace__filled_chunk {
  struct hitrace__chunk_header *chunk;
  uint64_t last_ns;
};

int hitrace__make_directory(const char *dir) {
  if (mkdir(dir, 0700) == 0 || errno == EEXIST) return 0;
  if (errno != ENOENT) return -errno;

  char path[PATH_MAX];
  hitrace__copy_string(path, sizeof path, dir);
  for (char *slash = strchr(path + 1, '/'); slash != NULL;
       slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(path, 0700) != 0 && errno != EEXIST) return -errno;
    *slash = '/';
  }
  return mkdir(dir, 0700) == 0 || errno == EEXIST ? 0 : -errno;
}

static void fill_header(const struct hitrace__file *file,
                        const struct hitrace__file_options *options,
                        uint64_t file_key) {
  struct hitrace__file_header *header = file->header;
  memcpy(header->magic, HITRACE__FILE_MAGIC, sizeof header->magic);
  header->version = HITRACE__FORMAT_VERSION;
  header->header_size = HITRACE__FILE_HEADER_SIZE;
  header->chunk_size = file->chunk_size;
  header->chunk_limit = file->chunk_limit;
  header->mode = file->filled != NULL ? HITRACE__FILE_RING : HITRACE__FILE_FULL;
  header->pid = (uint32_t)file->pid;
  header->process_key = hitrace__process_key();
  header->file_key = file_key;
  header->started_ns = hitrace__os_boot_ns();
  header->wall_offset_ns = hitrace__os_wall_offset_ns();
  hitrace__os_boot_id(header->boot_id, sizeof header->boot_id);
  gethostname(header->host, sizeof header->host - 1);
  hitrace__copy_string(header->process, sizeof header->process,
                       hitrace__os_process_name());
  hitrace__copy_string(header->script, sizeof header->script, options->script);
  memcpy(header->service, options->service, sizeof header->service);
  memcpy(header->resource_attributes, options->resource_attributes,
         sizeof header->resource_attributes);
}

static int plan(struct hitrace__file *file,
                const struct hitrace__file_options *options) {
  file->chunk_size = HITRACE__MAX_CHUNK_SIZE;
  while (file->chunk_size > HITRACE__MIN_CHUNK_SIZE &&
         options->size / file->chunk_size < WANTED_CHUNKS) {
    file->chunk_size /= 2;
  }
  file->chunk_limit = (uint32_t)((options->size - HITRACE__FILE_HEADER_SIZE) /
                                 file->chunk_size);
  file->growth.mapped_size =
      HITRACE__FILE_HEADER_SIZE + (size_t)file->chunk_limit * file->chunk_size;
  if (options->mode != HITRACE_MODE_RING) return 0;
  file->filled = calloc(file->chunk_limit, sizeof *file->filled);
  return file->filled != NULL ? 0 : -ENOMEM;
}

static int open_and_map(struct hitrace__file *file, const char *path) {
  struct hitrace__growth *growth = &file->growth;
  const int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0) return -errno;
  /* In the place of a closed stdout, the file would get the program's text. */
  growth->fd = fd > STDERR_FILENO ? fd : fcntl(fd, F_DUPFD_CLOEXEC, 3);
  if (growth->fd != fd) close(fd);
  struct stat status;
  if (growth->fd < 0 || fstat(growth->fd, &status) != 0) return -errno;
  growth->device = status.st_dev;
  growth->inode = status.st_ino;
  flock(growth->fd, LOCK_EX | LOCK_NB);

  void *mapping = mmap(NULL, growth->mapped_size, PROT_READ | PROT_WRITE,
                       MAP_SHARED, growth->fd, 0);
  if (mapping == MAP_FAILED) return -errno;
  file->header = mapping;
  growth->mapping = mapping;
  growth->evicts = file->filled == NULL;
  return hitrace__grow(growth, HITRACE__FILE_HEADER_SIZE);
}

int hitrace__file_create(struct hitrace__file *file,
                         const struct hitrace__file_options *options) {
  memset(file, 0, sizeof *file);
  file->growth.fd = -1;
  file->pid = getpid();
  const uint64_t file_key = hitrace__os_random();
  char draft[PATH_MAX + sizeof HITRACE__DRAFT_SUFFIX];
  if (snprintf(file->path, sizeof file->path,
               "%s/%d-%016" PRIx64 HITRACE__FILE_SUFFIX, options->dir,
               file->pid, file_key) >= (int)sizeof file->path) {
    return -ENAMETOOLONG;
  }
  /* Readers never see a file without its header and lock. */
  (void)snprintf(draft, sizeof draft, "%s" HITRACE__DRAFT_SUFFIX, file->path);

  int error = hitrace__make_directory(options->dir);
  if (error == 0) error = plan(file, options);
  if (error == 0) error = open_and_map(file, draft);
  if (error == 0) {
    fill_header(file, options, file_key);
    if (rename(draft, file->path) == 0) return 0;
    error = -errno;
  }
  unlink(draft);
  if (file->growth.fd >= 0) close(file->growth.fd);
  hitrace__file_unmap(file);
  return error;
}

static int grow(struct hitrace__file *file,
                struct hitrace__chunk_header **chunk) {
  const size_t start =
      HITRACE__FILE_HEADER_SIZE + (size_t)file->chunk_count * file->chunk_size;
  const int error = hitrace__grow(&file->growth, start + file->chunk_size);
  if (error != 0) return error;
  *chunk = (struct hitrace__chunk_header *)(file->growth.mapping + start);
  atomic_store(&file->header->chunk_count, ++file->chunk_count);
  return 0;
}

static int overwrite_oldest(struct hitrace__file *file,
                            struct hitrace__chunk_header **chunk) {
  const struct hitrace__filled_chunk oldest = file->filled[file->filled_start];
  /* Notices a deleted file once a lap. A closed descriptor does no harm now. */
  if (file->filled_start == 0 &&
      hitrace__growth_check_file(&file->growth) == -ENOENT) {
    return -ENOENT;
  }
  /* Written-back pages need new space on a copy-on-write file system. */
  const int error = hitrace__os_prefault(oldest.chunk, file->chunk_size);
  if (error != 0) return error;
  file->filled_start = (file->filled_start + 1) % file->chunk_limit;
  file->filled_count--;

  struct hitrace__file_header *header = file->header;
  if (oldest.last_ns > atomic_load(&header->overwritten_ns)) {
    atomic_store(&header->overwritten_ns, oldest.last_ns);
  }
  /* An exchange, so that no store of the new content passes it: a reader that
   * copies any of that then finds `sequence` changed. */
  atomic_exchange(&oldest.chunk->sequence, 0);
  atomic_fetch_add(&header->overwritten,
                   atomic_exchange(&oldest.chunk->published, 0) >> 32);
  *chunk = oldest.chunk;
  return 0;
}

int hitrace__file_take_chunk(struct hitrace__file *file,
                             struct hitrace__chunk_header **chunk) {
  if (file->chunk_count < file->chunk_limit) return grow(file, chunk);
  return file->filled_count > 0 ? overwrite_oldest(file, chunk) : -ENOBUFS;
}

void hitrace__file_return_chunk(struct hitrace__file *file,
                                struct hitrace__chunk_header *chunk,
                                uint64_t last_ns) {
  if (file->filled == NULL) return;
  const uint32_t end = file->filled_start + file->filled_count++;
  file->filled[end % file->chunk_limit] =
      (struct hitrace__filled_chunk){chunk, last_ns};
}

void hitrace__file_finish(struct hitrace__file *file,
                          enum hitrace__file_state state, int error) {
  /* A child of _Fork() or clone() still has its parent's file. */
  if (getpid() != file->pid) return;
  hitrace__growth_trim(&file->growth);
  if (hitrace__os_prefault(file->header, HITRACE__FILE_HEADER_SIZE) != 0) {
    return;
  }
  atomic_store(&file->header->error, (uint32_t)-error);
  atomic_store(&file->header->ended_ns, hitrace__os_boot_ns());
  atomic_store(&file->header->state, state);
}

void hitrace__file_close(struct hitrace__file *file) {
  hitrace__growth_stop(&file->growth);
  hitrace__os_blank(file->header, file->growth.mapped_size);
  if (hitrace__growth_check_file(&file->growth) != -EBADF)
    close(file->growth.fd);
  file->growth.fd = -1;
}

void hitrace__file_unmap(struct hitrace__file *file) {
  if (file->header != NULL) munmap(file->header, file->growth.mapped_size);
  free(file->filled);
}
