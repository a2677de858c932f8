#include "cli/recordings.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/messages.h"
#include "cli/sink.h"
#include "common/paths.h"

enum { MAX_LISTED = 5 };

bool hitrace__named_recording(char dir[PATH_MAX]) {
  const char *typed = getenv("HITRACE_DIR");
  return typed != NULL && hitrace__parse_path(typed, dir) == 0;
}

static bool has_entry(const char *dir,
                      bool (*fits)(const char *dir, const char *name)) {
  DIR *entries = opendir(dir);
  if (entries == NULL) return false;
  const struct dirent *entry = readdir(entries);
  while (entry != NULL && !fits(dir, entry->d_name)) entry = readdir(entries);
  const bool found = entry != NULL;
  (void)closedir(entries);
  return found;
}

static bool is_recorded_file(const char *dir, const char *name) {
  (void)dir;
  return hitrace__is_recording_name(name);
}

bool hitrace__holds_recording(const char *dir) {
  return has_entry(dir, is_recorded_file);
}

static bool is_recording(const char *dir, const char *name) {
  char *path = NULL;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
      asprintf(&path, "%s/%s", dir, name) < 0) {
    return false;
  }
  const bool holds = hitrace__holds_recording(path);
  free(path);
  return holds;
}

static int is_recording_here(const struct dirent *entry) {
  return is_recording(".", entry->d_name);
}

static void hint_at_inner_recordings(struct hitrace__call *call,
                                     const char *dir) {
  if (hitrace__holds_recording(dir) || !has_entry(dir, is_recording)) return;
  int size = (int)strlen(dir);
  while (size > 0 && dir[size - 1] == '/') size--;
  const char *bare = hitrace__phrase(&call->terminal, "%.*s", size, dir);
  hitrace__say("for the recordings inside %s, give %s/*", dir,
               hitrace__shell_words(&call->terminal, &bare, 1));
}

static int refuse_several(struct hitrace__call *call, struct dirent **entries,
                          int count) {
  struct hitrace__terminal *terminal = &call->terminal;
  const char *listed = count > MAX_LISTED ? "..." : "";
  for (int at = count > MAX_LISTED ? count - MAX_LISTED : 0; at < count; at++) {
    const char *name = entries[at]->d_name;
    listed = hitrace__phrase(terminal, "%s%s%s", listed, *listed ? ", " : "",
                             hitrace__shell_words(terminal, &name, 1));
  }
  return hitrace__misuse(call, "%d recordings here; name one: %s", count,
                         listed);
}

static int find_only_recording(struct hitrace__call *call, char **found) {
  struct dirent **entries = NULL;
  const int count = scandir(".", &entries, is_recording_here, alphasort);
  int status = 0;
  if (count == 1) {
    *found = strdup(entries[0]->d_name);
  } else if (count > 1) {
    status = refuse_several(call, entries, count);
  } else {
    status = hitrace__misuse(
        call, "no recording here; name its directory, or run 'hitrace record'");
  }
  for (int at = 0; at < count; at++) free(entries[at]);
  free(entries);
  return status;
}

int hitrace__find_recordings(struct hitrace__call *call,
                             struct hitrace__paths *paths) {
  for (size_t at = 0; at < paths->count; at++) {
    hint_at_inner_recordings(call, paths->names[at]);
  }
  if (paths->count != 0) return 0;
  char named[PATH_MAX];
  if (hitrace__named_recording(named) && hitrace__holds_recording(named)) {
    paths->found = strdup(named);
  } else if (hitrace__holds_recording(".")) {
    paths->found = strdup(".");
  } else {
    const int status = find_only_recording(call, &paths->found);
    if (status != 0) return status;
  }
  if (paths->found == NULL) return hitrace__no_memory();
  paths->names = (const char *const *)&paths->found;
  paths->count = 1;
  hitrace__say("reading %s", paths->found);
  return 0;
}

const char *hitrace__listed_paths(struct hitrace__terminal *terminal,
                                  const struct hitrace__paths *paths) {
  const char *listed = paths->names[0];
  for (size_t at = 1; at < paths->count && at < MAX_LISTED; at++) {
    listed = hitrace__phrase(terminal, "%s, %s", listed, paths->names[at]);
  }
  return hitrace__phrase(terminal, "%s%s", listed,
                         paths->count > MAX_LISTED ? ", ..." : "");
}

int hitrace__open_recordings(const struct hitrace__paths *paths,
                             const struct hitrace__read_options *options,
                             struct hitrace__reader **reader) {
  *reader = hitrace__reader_open(paths->names, paths->count, options);
  if (*reader == NULL) return hitrace__no_memory();
  if (options->follow || hitrace__reader_overview(*reader).source_count != 0) {
    return 0;
  }
  (void)hitrace__say_problems(*reader, 0);
  hitrace__reader_close(*reader);
  *reader = NULL;
  return HITRACE__EXIT_FAILED;
}

int hitrace__say_problems(const struct hitrace__reader *reader, size_t first) {
  int status = 0;
  const size_t count = hitrace__reader_overview(reader).problem_count;
  for (size_t at = first; at < count; at++) {
    const struct hitrace__problem *problem =
        hitrace__reader_problem(reader, at);
    hitrace__say("%s: %s", problem->path, problem->cause);
    if (strcmp(problem->code, "DUPLICATE") != 0 &&
        strcmp(problem->code, "LIMIT") != 0) {
      status = HITRACE__EXIT_FAILED;
    }
  }
  return status;
}

void hitrace__say_losses(const struct hitrace__reader *reader) {
  const size_t count = hitrace__reader_overview(reader).source_count;
  for (size_t index = 0; index < count; index++) {
    const struct hitrace__source *source =
        hitrace__reader_source(reader, index);
    const struct hitrace__losses losses = hitrace__losses_of(source);
    for (size_t at = 0; at < losses.count; at++) {
      hitrace__say("%s: %s (pid %u) %s", source->path, source->process->name,
                   source->process->pid, losses.phrases[at].text);
    }
  }
}
