#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "reader/stream/state.h"

/* A file that is new to us, until all such are sorted. */
struct arrival {
  const char *path;
  uint32_t path_number;
  bool locked;
  struct hitrace__file_header header;
};

/* Returns false if we have dealt with the path already. */
static bool remember_path(struct hitrace__reader *reader,
                          struct hitrace__text path, uint32_t *number) {
  const size_t known = reader->known_paths.texts.count;
  *number = hitrace__name_table_add(&reader->known_paths, path);
  if (*number == HITRACE__NO_NAME) hitrace__need(reader, NULL);
  if (hitrace__map_get(&reader->unused_paths, *number, 0) == NULL)
    return *number == known;
  hitrace__map_remove(&reader->unused_paths, *number, 0);
  return true;
}

static void try_file(struct hitrace__reader *reader, struct hitrace__text path,
                     struct hitrace__array *arrivals) {
  uint32_t number = 0;
  if (!remember_path(reader, path, &number)) return;
  struct arrival *arrival =
      hitrace__need(reader, hitrace__array_push(arrivals, sizeof *arrival));
  if (arrival == NULL) return;
  arrival->path = hitrace__name_table_text(&reader->known_paths, number).data;
  arrival->path_number = number;
  struct file probe = {
      .fd = hitrace__open_file(reader, arrival->path, &arrival->header)};
  const bool is_unused = probe.fd >= 0 && hitrace__is_unused(&arrival->header);
  if (is_unused)
    hitrace__need(reader, hitrace__map_put(&reader->unused_paths, number, 0));
  if (probe.fd < 0 || is_unused) {
    arrivals->count--;
  } else {
    arrival->locked = hitrace__is_locked(probe.fd);
  }
  hitrace__close_file(reader, &probe);
}

static int is_recording(const struct dirent *entry) {
  const char *suffix = strrchr(entry->d_name, '.');
  return suffix != NULL && strcmp(suffix, HITRACE__FILE_SUFFIX) == 0;
}

static void search_root(struct hitrace__reader *reader,
                        struct hitrace__text root,
                        struct hitrace__array *arrivals) {
  struct dirent **entries = NULL;
  const int count = scandir(root.data, &entries, is_recording, alphasort);
  if (count < 0) {
    /* It is a file, or opening it as one will say what is wrong. */
    if (errno != ENOENT || reader->expects_files)
      try_file(reader, root, arrivals);
    return;
  }
  if (count == 0 && reader->expects_files) {
    hitrace__add_problem(reader, root.data, "EMPTY",
                         "holds no recording (no *%s file)",
                         HITRACE__FILE_SUFFIX);
  }
  struct hitrace__output path = {0};
  for (int i = 0; i < count; i++) {
    path.size = 0;
    hitrace__put(&path, root.data);
    if (root.data[root.size - 1] != '/') hitrace__put_char(&path, '/');
    hitrace__put(&path, entries[i]->d_name);
    if (hitrace__need(reader, path.failed ? NULL : path.data) != NULL) {
      try_file(reader, (struct hitrace__text){path.data, path.size}, arrivals);
    }
    free(entries[i]);
  }
  free(path.data);
  free((void *)entries);
}

/* For two copies of one recording. Negative if `a` was made later. */
static int compare_copies(const struct arrival *a, const struct arrival *b) {
  const struct hitrace__file_header *first = &a->header;
  const struct hitrace__file_header *second = &b->header;
  const uint64_t signs[][2] = {
      {a->locked, b->locked},
      {first->overwritten, second->overwritten},
      {first->chunk_count, second->chunk_count},
      {first->state != HITRACE__FILE_SNAPSHOT,
       second->state != HITRACE__FILE_SNAPSHOT},
      {first->ended_ns, second->ended_ns},
  };
  for (size_t at = 0; at < sizeof signs / sizeof *signs; at++) {
    if (signs[at][0] != signs[at][1])
      return signs[at][0] > signs[at][1] ? -1 : 1;
  }
  return 0;
}

static int compare_arrivals(const void *left, const void *right) {
  const struct arrival *a = left;
  const struct arrival *b = right;
  if (a->header.started_ns != b->header.started_ns) {
    return a->header.started_ns < b->header.started_ns ? -1 : 1;
  }
  const int order =
      a->header.file_key == b->header.file_key ? compare_copies(a, b) : 0;
  return order != 0 ? order : a->path_number < b->path_number ? -1 : 1;
}

/* A boot keeps the wall offset of its first file, so that a later step of the
 * wall clock cannot reorder its processes. */
static uint32_t find_boot(struct hitrace__reader *reader,
                          const struct hitrace__file_header *header) {
  const struct hitrace__text id = {
      header->boot_id, strnlen(header->boot_id, sizeof header->boot_id)};
  const uint32_t number = hitrace__name_table_add(&reader->boot_ids, id);
  if (number < reader->boots.count) return number;
  struct boot *boot = number != HITRACE__NO_NAME
                          ? hitrace__array_push(&reader->boots, sizeof *boot)
                          : NULL;
  hitrace__need(reader, boot);
  if (boot == NULL) return HITRACE__NO_NAME;
  boot->wall_offset_ns = hitrace__sane_wall_offset(header->wall_offset_ns);

  int64_t *origin = &reader->overview.wall_offset_ns;
  if (reader->files.count == 0 &&
      (number == 0 || boot->wall_offset_ns < *origin)) {
    *origin = boot->wall_offset_ns;
  }
  return number;
}

static void add_older_copy(struct hitrace__reader *reader, struct file *file,
                           const struct arrival *arrival) {
  struct file *copy = hitrace__need(reader, malloc(sizeof *copy));
  if (copy == NULL) return;
  while (file->older_copy != NULL) file = file->older_copy;
  *copy = (struct file){.info = file->info,
                        .process = file->process,
                        .fd = -1,
                        .chunk_size = arrival->header.chunk_size,
                        .chunk_count = arrival->header.chunk_count,
                        .shift_ns = file->shift_ns,
                        .age = file->age + 1};
  copy->info.path = arrival->path;
  copy->info.state = hitrace__state_of(&arrival->header, false);
  file->older_copy = copy;
}

/* `previous` is the arrival before it, or NULL. */
static void add_file(struct hitrace__reader *reader,
                     const struct arrival *arrival,
                     const struct arrival *previous) {
  const struct hitrace__file_header *header = &arrival->header;
  struct file **known = hitrace__need(
      reader, hitrace__map_put(&reader->files_by_key, header->file_key, 0));
  if (known == NULL) return;
  if (*known != NULL && !(*known)->scanned && previous != NULL &&
      compare_copies(previous, arrival) != 0) {
    add_older_copy(reader, *known, arrival);
    return;
  }
  if (*known != NULL) {
    hitrace__add_problem(reader, arrival->path, "DUPLICATE",
                         "was skipped as a copy of %s", (*known)->info.path);
    return;
  }
  const uint32_t boot = find_boot(reader, header);
  struct process *process = hitrace__find_process(reader, header, boot);
  if (reader->overview.failed) return;
  struct file *file = hitrace__add_item(reader, &reader->files, sizeof *file);
  if (file == NULL) return;

  *file = (struct file){
      .info = {.index = (uint32_t)reader->files.count - 1,
               .path = arrival->path,
               .process = &process->info,
               .key = header->file_key,
               .state = hitrace__state_of(header, arrival->locked),
               .ring = header->mode == HITRACE__FILE_RING},
      .process = process,
      .fd = -1,
      .chunk_size = header->chunk_size,
      .boot = boot,
      .shift_ns = ((struct boot *)reader->boots.items)[boot].wall_offset_ns -
                  reader->overview.wall_offset_ns,
  };
  file->info.death = &file->death;
  file->losses.unvouched_until_ns = INT64_MIN;
  hitrace__map_init(&file->vouched, sizeof(uint32_t));
  hitrace__map_init(&file->writers, sizeof(struct writer *));
  const int64_t started_ns = hitrace__timeline(file, header->started_ns);
  file->info.started_ns = file->info.ended_ns = started_ns;
  if (file->info.index == 0 || started_ns < reader->overview.started_ns) {
    reader->overview.started_ns = started_ns;
  }
  /* Nothing was recorded between two files of one process. */
  if (process->file_count++ != 0) hitrace__lose_until(file, started_ns - 1);
  process->unfinished_files++;
  hitrace__resume_file(reader, file);
  *known = file;
}

void hitrace__find_files(struct hitrace__reader *reader) {
  struct hitrace__array found = {0};
  for (uint32_t i = 0; i < reader->roots.texts.count; i++) {
    search_root(reader, hitrace__name_table_text(&reader->roots, i), &found);
  }
  struct arrival *arrivals = found.items;
  if (found.count != 0) {
    qsort(arrivals, found.count, sizeof *arrivals, compare_arrivals);
  }
  for (size_t i = 0; i < found.count && !reader->overview.failed; i++) {
    find_boot(reader, &arrivals[i].header);
  }
  for (size_t i = 0; i < found.count && !reader->overview.failed; i++) {
    add_file(reader, &arrivals[i], i != 0 ? &arrivals[i - 1] : NULL);
  }
  free(arrivals);
}
