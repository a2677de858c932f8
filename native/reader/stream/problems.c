#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "reader/stream/state.h"

enum { MAX_CAUSE_SIZE = 200 };

void hitrace__add_problem(struct hitrace__reader *reader, const char *path,
                          const char *code, const char *format, ...) {
  struct hitrace__problem *problem = malloc(sizeof *problem + MAX_CAUSE_SIZE);
  void **place = problem != NULL
                     ? hitrace__array_push(&reader->problems, sizeof *place)
                     : NULL;
  if (place == NULL) {
    free(problem);
    reader->overview.failed = true;
    return;
  }
  char *cause = (char *)(problem + 1);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, MAX_CAUSE_SIZE, format, arguments);
  va_end(arguments);
  *problem = (struct hitrace__problem){path, code, cause};
  *place = problem;
}

void hitrace__add_errno(struct hitrace__reader *reader, const char *path,
                        int error) {
  hitrace__add_problem(reader, path, error == ENOENT ? "MISSING" : "UNREADABLE",
                       "cannot be read: %s", strerror(error));
}

void hitrace__add_damage(struct hitrace__reader *reader, struct file *file,
                         uint32_t chunk_index, const char *what) {
  hitrace__lose_until(file, INT64_MAX);
  if (file->damaged) return;
  file->damaged = true;
  hitrace__add_problem(reader, file->info.path, "DAMAGED",
                       "is damaged (chunk %" PRIu32
                       " has %s); the undamaged parts were read",
                       chunk_index, what);
}

void hitrace__add_cut(struct hitrace__reader *reader, struct file *file) {
  hitrace__lose_until(file, INT64_MAX);
  if (file->cut) return;
  file->cut = true;
  hitrace__add_problem(reader, file->info.path, "CUT",
                       "is cut short; the events before the cut were read");
}

void *hitrace__need(struct hitrace__reader *reader, void *allocated) {
  if (allocated == NULL && !reader->overview.failed) {
    reader->overview.failed = true;
    hitrace__add_problem(reader,
                         hitrace__name_table_text(&reader->roots, 0).data,
                         "MEMORY", "was not read to its end: out of memory");
  }
  return allocated;
}

void *hitrace__add_item(struct hitrace__reader *reader,
                        struct hitrace__array *pointers, size_t size) {
  void *item = calloc(1, size);
  void **place =
      item != NULL ? hitrace__array_push(pointers, sizeof *place) : NULL;
  if (hitrace__need(reader, place) == NULL) {
    free(item);
    return NULL;
  }
  *place = item;
  return item;
}
