#include "core/record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "core/base/warn.h"
#include "core/id/ids.h"
#include "core/os/os.h"

enum {
  /* A small file has small chunks, so that many threads can each hold one. */
  WANTED_CHUNKS = 64,
  /* The whole file is mapped at once, so it takes this part at most of a
   * limited address space. */
  ADDRESS_SPACE_PARTS = 32,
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
  header->mode = file->ring != NULL ? HITRACE__FILE_RING : HITRACE__FILE_FULL;
  header->flags = HITRACE__KEEPS_ENDS |
                  (options->is_made_at_fork ? HITRACE__MADE_AT_FORK : 0);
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

static uint64_t affordable_size(uint64_t size) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0) return size;
  const uint64_t share = limit.rlim_cur / ADDRESS_SPACE_PARTS;
  if (size <= share || share < HITRACE__MAX_CHUNK_SIZE) return size;
  if (!atomic_flag_test_and_set(&has_warned)) {
    hitrace__warn("recording up to %" PRIu64 " KiB, not %" PRIu64
                  ", as the address space is limited (ulimit -v); raise that, "
                  "or lower HITRACE_SIZE_KB",
                  share / 1024, size / 1024);
  }
  return share;
}

static void plan(struct hitrace__file *file, uint64_t size) {
  file->chunk_size = HITRACE__MAX_CHUNK_SIZE;
  while (file->chunk_size > HITRACE__MIN_CHUNK_SIZE &&
         size / file->chunk_size < WANTED_CHUNKS) {
    file->chunk_size /= 2;
  }
  file->chunk_limit =
      (uint32_t)((size - HITRACE__FILE_HEADER_SIZE) / file->chunk_size);
  file->growth.mapped_size =
      HITRACE__FILE_HEADER_SIZE + (size_t)file->chunk_limit * file->chunk_size;
}

static int open_and_map(struct hitrace__file *file, const char *path,
                        hitrace_mode mode) {
  struct hitrace__growth *growth = &file->growth;
  growth->path = file->path;
  growth->fd = hitrace__os_open(path, O_RDWR | O_CREAT | O_EXCL);
  if (growth->fd < 0) return growth->fd;
  struct stat status;
  if (fstat(growth->fd, &status) != 0) return -errno;
  growth->device = status.st_dev;
  growth->inode = status.st_ino;
  if (flock(growth->fd, LOCK_EX | LOCK_NB) != 0) {
    hitrace__warn(
        "cannot lock %s: %s; it will read as killed while this process runs, "
        "so use a local file system",
        file->path, strerror(errno));
  }

  void *mapping = mmap(NULL, growth->mapped_size, PROT_READ | PROT_WRITE,
                       MAP_SHARED, growth->fd, 0);
  if (mapping == MAP_FAILED) return -errno;
  file->header = mapping;
  growth->mapping = mapping;
  growth->evicts = mode != HITRACE_MODE_RING;
  if (mode == HITRACE_MODE_RING) {
    file->ring = hitrace__ring_new(file->header, &file->sequence,
                                   file->chunk_size, file->chunk_limit);
    if (file->ring == NULL) return -ENOMEM;
  }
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

  hitrace__os_find_time_namespace();
  plan(file, affordable_size(options->size));
  int error = hitrace__make_directory(options->dir);
  if (error == 0) error = open_and_map(file, draft, options->mode);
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

bool hitrace__file_can_grow(const struct hitrace__file *file) {
  const uint32_t reserved =
      file->ring != NULL ? file->ring->keeper.shelves.reserve : 0;
  return file->chunk_count + reserved < file->chunk_limit;
}

int hitrace__file_take_chunk(struct hitrace__file *file,
                             struct hitrace__chunk_header **chunk) {
  if (hitrace__file_can_grow(file)) return grow(file, chunk);
  if (file->ring == NULL) return -ENOBUFS;
  while (file->chunk_count < file->chunk_limit) {
    const int error = grow(file, chunk);
    if (error != 0) return error;
    hitrace__shelves_add(&file->ring->keeper.shelves, *chunk);
  }
  /* Notices a deleted file once a lap. A closed descriptor does no harm now. */
  if (file->sequence % file->chunk_limit < 2 &&
      hitrace__growth_check_file(&file->growth) == -ENOENT) {
    return -ENOENT;
  }
  return hitrace__ring_take(file->ring, chunk);
}

void hitrace__file_finish(struct hitrace__file *file,
                          enum hitrace__file_state state, int error) {
  /* A child of _Fork() or clone() still has its parent's file. */
  if (getpid() != file->pid) return;
  if (hitrace__is_unused(file->header)) unlink(file->path);
  hitrace__growth_trim(&file->growth);
  if (hitrace__os_prefault(file->header, HITRACE__FILE_HEADER_SIZE) != 0) {
    return;
  }
  atomic_store(&file->header->error, (uint32_t)-error);
  atomic_store(&file->header->ended_ns, hitrace__os_boot_ns());
  atomic_store(&file->header->state, state);
}

int hitrace__file_close(struct hitrace__file *file) {
  hitrace__growth_stop(&file->growth);
  const int error = hitrace__os_blank(file->header, file->growth.mapped_size);
  if (hitrace__growth_check_file(&file->growth) != -EBADF) {
    /* The mapping would hold the lock. A child of a fork shares its parent's.
     */
    if (error != 0 && getpid() == file->pid) flock(file->growth.fd, LOCK_UN);
    close(file->growth.fd);
  }
  file->growth.fd = -1;
  return error;
}

void hitrace__file_unmap(struct hitrace__file *file) {
  if (file->header != NULL) munmap(file->header, file->growth.mapped_size);
  hitrace__ring_free(file->ring);
}
