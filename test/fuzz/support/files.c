#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/format.h"

#define MARK "~~~"

enum { MAX_FILES = 4, NS_PER_MS = 1000000 };

static struct file {
  int fd;
  char path[sizeof "/proc/self/fd/2147483647"];
  size_t size;
} files[MAX_FILES];
static size_t file_count;

static struct file *add_file(void) {
  struct file *file = &files[file_count++];
  *file = (struct file){.fd = memfd_create("recording", MFD_CLOEXEC)};
  CHECK(file->fd >= 0);
  (void)snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->fd);
  return file;
}

static struct file *start_over(void) {
  while (file_count != 0) close(files[--file_count].fd);
  return add_file();
}

static void write_at(const struct file *file, size_t offset, const void *bytes,
                     size_t size) {
  CHECK(pwrite(file->fd, bytes, size, (off_t)offset) == (ssize_t)size);
}

static void pad(struct file *file) {
  const size_t header = HITRACE__FILE_HEADER_SIZE;
  const size_t chunk = HITRACE__MIN_CHUNK_SIZE;
  file->size = (file->size + chunk - header - 1) / chunk * chunk + header;
  CHECK(ftruncate(file->fd, (off_t)file->size) == 0);
}

static uint64_t published_of(struct input chunk) {
  uint64_t published = chunk.size;
  take_bytes(&chunk, sizeof(struct hitrace__chunk_header));
  struct hitrace__record_head head;
  while (chunk.size >= sizeof head) {
    memcpy(&head, chunk.bytes, sizeof head);
    if (head.size == 0) break;
    published += (uint64_t)(head.type >= HITRACE__FIRST_EVENT) << 32;
    take_bytes(&chunk, hitrace__padded(head.size));
  }
  return published;
}

void unpack_files(struct input input) {
  struct file *file = start_over();
  while (input.size != 0) {
    const char *mark = memmem(input.bytes, input.size, MARK, strlen(MARK));
    const struct input piece = take_bytes(
        &input, mark != NULL ? (size_t)(mark - input.bytes) : input.size);
    take_bytes(&input, strlen(MARK));
    const uint64_t letter = take_number(&input, 1);

    write_at(file, file->size, piece.bytes, piece.size);
    if (letter == 's') {
      const uint64_t published = published_of(piece);
      write_at(file,
               file->size + offsetof(struct hitrace__chunk_header, published),
               &published, sizeof published);
    }
    file->size += piece.size;
    if (letter == 's' || letter == 'p') pad(file);
    if (letter == 'l') CHECK(flock(file->fd, LOCK_EX) == 0);
    if (letter == 'f' && file_count < MAX_FILES) file = add_file();
  }
}

void set_file(const void *bytes, size_t size) {
  write_at(start_over(), 0, bytes, size);
}

struct hitrace__reader *open_files(struct hitrace__read_options options) {
  const char *paths[MAX_FILES];
  for (size_t i = 0; i < file_count; i++) paths[i] = files[i].path;
  struct hitrace__reader *reader =
      hitrace__reader_open(paths, file_count, &options);
  CHECK(reader != NULL || (errno == EINVAL && options.position.size != 0));
  return reader;
}

/* Snapshots of one recording are read as one source, and a file that a forked
 * child never used as none. */
static size_t count_recordings(void) {
  uint64_t keys[MAX_FILES];
  size_t count = 0;
  for (size_t i = 0; i < file_count; i++) {
    struct hitrace__file_header header = {0};
    CHECK(pread(files[i].fd, &header, sizeof header, 0) >= 0);
    bool is_new = !hitrace__is_unused(&header);
    for (size_t j = 0; j < count; j++) is_new &= keys[j] != header.file_key;
    if (is_new) keys[count++] = header.file_key;
  }
  return count;
}

size_t close_files(struct hitrace__reader *reader) {
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  CHECK(!overview.failed);
  /* No file is passed over in silence, and none floods the user. */
  CHECK(overview.source_count + overview.problem_count >= count_recordings());
  CHECK(overview.problem_count <= 2 * file_count);
  for (size_t i = 0; i < overview.problem_count; i++) {
    const struct hitrace__problem *problem = hitrace__reader_problem(reader, i);
    CHECK(strstr("FOREIGN NEWER CUT DAMAGED DUPLICATE", problem->code) != NULL);
    CHECK(problem->path[0] == '/' && problem->cause[0] != '\0');
  }
  hitrace__reader_close(reader);
  return overview.problem_count;
}

struct hitrace__filter take_filter(struct input *input,
                                   const struct hitrace__reader *reader) {
  const int64_t started_ns = hitrace__reader_overview(reader).started_ns;
  const uint64_t chain = take_number(input, 1);
  const int64_t from_ms = (int64_t)take_number(input, 1);
  const int64_t to_ms = (int64_t)take_number(input, 1);
  return (struct hitrace__filter){
      .by_chain = chain != 0,
      .chain = chain,
      .from_ns = from_ms != 0 ? started_ns + from_ms * NS_PER_MS : INT64_MIN,
      .to_ns = to_ms != 0 ? started_ns + to_ms * NS_PER_MS : INT64_MAX};
}
