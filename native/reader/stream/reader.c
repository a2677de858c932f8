#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/time_namespace.h"
#include "reader/model/watch.h"
#include "reader/stream/reader.h"
#include "reader/stream/state.h"

enum { MAX_OPEN_FDS = 512 };
enum { FIRST_WATCH_EVENT = 40, LAST_WATCH_EVENT = 55 };

static void init(struct hitrace__reader *reader,
                 const struct hitrace__read_options *options) {
  reader->follow = options->follow;
  reader->expects_files = !options->follow;
  reader->filter =
      (struct hitrace__filter){.from_ns = INT64_MIN, .to_ns = INT64_MAX};
  hitrace__name_table_init(&reader->roots);
  hitrace__name_table_init(&reader->known_paths);
  hitrace__name_table_init(&reader->boot_ids);
  hitrace__name_table_init(&reader->strings);
  hitrace__map_init(&reader->files_by_key, sizeof(void *));
  hitrace__map_init(&reader->processes_by_key, sizeof(void *));
  hitrace__map_init(&reader->threads, sizeof(void *));
  hitrace__map_init(&reader->taken_numbers, 0);
  hitrace__map_init(&reader->unused_paths, 0);
  hitrace__boot_clock_lead(&reader->boot_clock_lead_ns);
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  reader->max_open_fds =
      limit.rlim_cur / 4 < MAX_OPEN_FDS ? limit.rlim_cur / 4 : MAX_OPEN_FDS;
  hitrace__slices_init(&reader->slices, !options->skip_parents);
}

static int start(struct hitrace__reader *reader, const char *const *paths,
                 size_t path_count, struct hitrace__text position) {
  if (path_count == 0) return EINVAL;
  for (size_t i = 0; i < path_count; i++) {
    if (hitrace__name_table_add(&reader->roots, hitrace__text_of(paths[i])) ==
        HITRACE__NO_NAME) {
      return ENOMEM;
    }
  }
  if (!hitrace__parse_position(reader, position)) return EINVAL;
  hitrace__merge_refresh(reader);
  return reader->overview.failed ? ENOMEM : 0;
}

struct hitrace__reader *hitrace__reader_open(
    const char *const *paths, size_t path_count,
    const struct hitrace__read_options *options) {
  static const struct hitrace__read_options defaults = {0};
  if (options == NULL) options = &defaults;
  struct hitrace__reader *reader = calloc(1, sizeof *reader);
  if (reader == NULL) return NULL;
  init(reader, options);
  const int error = start(reader, paths, path_count, options->position);
  if (error == 0) return reader;
  hitrace__reader_close(reader);
  errno = error;
  return NULL;
}

static void free_items(struct hitrace__array *pointers) {
  for (size_t i = 0; i < pointers->count; i++) {
    free(((void **)pointers->items)[i]);
  }
  free(pointers->items);
}

void hitrace__reader_close(struct hitrace__reader *reader) {
  if (reader == NULL) return;
  hitrace__slices_free(&reader->slices);
  for (size_t i = 0; i < reader->files.count; i++) {
    struct file *file = hitrace__file_at(reader, i);
    hitrace__free_writers(reader, file);
    hitrace__close_file(reader, file);
    for (struct file *copy = file->older_copy, *next; copy != NULL;
         copy = next) {
      next = copy->older_copy;
      free(copy->slots.items);
      free(copy);
    }
  }
  size_t cursor = 0;
  void **thread = NULL;
  while ((thread = hitrace__map_next(&reader->threads, &cursor, NULL))) {
    free(*thread);
  }
  free_items(&reader->files);
  free_items(&reader->processes);
  free_items(&reader->problems);
  free(reader->boots.items);
  free(reader->turns.items);
  hitrace__name_table_free(&reader->roots);
  hitrace__name_table_free(&reader->known_paths);
  hitrace__name_table_free(&reader->boot_ids);
  hitrace__name_table_free(&reader->strings);
  hitrace__map_free(&reader->files_by_key);
  hitrace__map_free(&reader->processes_by_key);
  hitrace__map_free(&reader->threads);
  hitrace__map_free(&reader->taken_numbers);
  hitrace__map_free(&reader->unused_paths);
  hitrace__map_free(&reader->saved_files);
  hitrace__map_free(&reader->saved_writers);
  free(reader);
}

void hitrace__reader_refresh(struct hitrace__reader *reader, bool last) {
  if (!reader->follow || reader->overview.failed) return;
  reader->refresh_wanted = true;
  reader->last_wanted |= last;
  /* Otherwise it is done when the events at hand run out. */
  if (reader->drained) hitrace__merge_refresh(reader);
}

void hitrace__reader_filter(struct hitrace__reader *reader,
                            const struct hitrace__filter *filter) {
  reader->filter = *filter;
}

static bool wants_key(const struct hitrace__filter *filter, uint64_t key) {
  return filter->chains == NULL ||
         hitrace__map_get(filter->chains, key, 0) != NULL;
}

bool hitrace__reader_chooses_chains(const struct hitrace__reader *reader) {
  return reader->filter.by_chain || reader->filter.chains != NULL;
}

bool hitrace__reader_wants(const struct hitrace__reader *reader,
                           uint64_t chain) {
  const struct hitrace__filter *filter = &reader->filter;
  return (!filter->by_chain || chain == filter->chain) &&
         wants_key(filter, chain);
}

static bool is_chosen(const struct hitrace__reader *reader,
                      const struct hitrace__event *event) {
  if (!hitrace__reader_chooses_chains(reader)) return true;
  const struct hitrace__read_id *id = hitrace__event_id(event);
  if (id->valid) return hitrace__reader_wants(reader, id->chain);
  return !reader->filter.by_chain && event->slice != NULL &&
         wants_key(&reader->filter, event->slice->trace.low);
}

static bool is_watched(const struct hitrace__event *event) {
  const unsigned type = event->type + HITRACE__FIRST_EVENT;
  return (type >= FIRST_WATCH_EVENT && type <= LAST_WATCH_EVENT) ||
         (event->slice != NULL && hitrace__is_gc(event->slice));
}

bool hitrace__is_background(const struct hitrace__reader *reader,
                            const struct hitrace__event *event) {
  return hitrace__reader_chooses_chains(reader) && is_watched(event) &&
         !is_chosen(reader, event);
}

static bool passes(const struct hitrace__reader *reader,
                   const struct hitrace__event *event) {
  struct slice *slice = (struct slice *)event->slice;
  if (hitrace__closes_slice(event)) return slice->shown;
  const bool passed = reader->in_range &&
                      event->time_ns <= reader->filter.to_ns &&
                      (is_chosen(reader, event) ||
                       (reader->filter.all_watch && is_watched(event)));
  if (slice != NULL) slice->shown = passed;
  return passed;
}

/* On entering the range, gives the begins of the slices that reach into it. */
static const struct hitrace__event *next_candidate(
    struct hitrace__reader *reader) {
  if (reader->waiting == NULL) {
    const struct hitrace__event *event = hitrace__merge_next(reader);
    if (event == NULL || reader->in_range ||
        event->time_ns < reader->filter.from_ns) {
      return event;
    }
    reader->in_range = true;
    reader->waiting = event;
    reader->next_to_show = hitrace__oldest(reader->slices.all, LIST_ALL);
  }
  const struct hitrace__event *event = reader->waiting;
  const struct slice *slice = reader->next_to_show;
  if (slice == NULL ||
      (&slice->info == event->slice && !hitrace__closes_slice(event))) {
    reader->waiting = NULL;
    return event;
  }
  reader->next_to_show = hitrace__newer(slice, LIST_ALL);
  return &slice->info.begin;
}

bool hitrace__reader_step(struct hitrace__reader *reader,
                          const struct hitrace__event **event) {
  *event = next_candidate(reader);
  if (*event == NULL) return false;
  if (passes(reader, *event)) {
    reader->overview.events_passed += !hitrace__is_background(reader, *event);
  } else {
    *event = NULL;
  }
  return true;
}

const struct hitrace__event *hitrace__reader_next(
    struct hitrace__reader *reader) {
  const struct hitrace__event *event = NULL;
  while (hitrace__reader_step(reader, &event)) {
    if (event != NULL) break;
  }
  return event;
}

struct hitrace__overview hitrace__reader_overview(
    const struct hitrace__reader *reader) {
  struct hitrace__overview overview = reader->overview;
  overview.source_count = reader->files.count;
  overview.problem_count = reader->problems.count;
  return overview;
}

const struct hitrace__source *hitrace__reader_source(
    const struct hitrace__reader *reader, size_t index) {
  return &hitrace__file_at(reader, index)->info;
}

const struct hitrace__problem *hitrace__reader_problem(
    const struct hitrace__reader *reader, size_t index) {
  return ((struct hitrace__problem **)reader->problems.items)[index];
}
