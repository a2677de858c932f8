#include "cli/commands/record.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/record/environment.h"
#include "cli/record/summary.h"
#include "cli/selection.h"
#include "reader/analysis/deaths.h"

static const struct hitrace__option options[] = {
    {"output", 'o', "DIR",
     "Record into this directory (default: hitrace-DATE-TIME)"},
    {"ring", 0, NULL, "Keep only the latest events, as a flight recorder"},
    {"profile", 0, NULL,
     "Also take 99 stacks a second of each busy event loop"},
    {0},
};

/* With its parents. Returns 0 or an errno. */
static int make_directory(char *dir, bool *is_new) {
  for (char *slash = dir; *slash && (slash = strchr(slash + 1, '/')) != NULL;) {
    *slash = '\0';
    (void)mkdir(dir, S_IRWXU);
    *slash = '/';
  }
  *is_new = mkdir(dir, S_IRWXU) == 0;
  struct stat found;
  if (!*is_new && (errno != EEXIST || stat(dir, &found) != 0)) return errno;
  if (!*is_new && !S_ISDIR(found.st_mode)) return ENOTDIR;
  return access(dir, W_OK) == 0 ? 0 : errno;
}

/* Such as hitrace-20300131-140500, in local time. */
static int make_dated_directory(struct hitrace__record_run *run) {
  const time_t now = time(NULL);
  struct tm parts;
  const size_t size =
      strftime(run->dir, sizeof run->dir, "hitrace-%Y%m%d-%H%M%S",
               localtime_r(&now, &parts));
  for (int attempt = 2;; attempt++) {
    const int error = make_directory(run->dir, &run->is_new);
    if (error != 0 || run->is_new) return error;
    (void)snprintf(run->dir + size, sizeof run->dir - size, "-%d", attempt);
  }
}

static const char *stray_option(const struct hitrace__call *call) {
  for (size_t at = 0; at < call->given_count && !hitrace__sends(call); at++) {
    const struct hitrace__option *given = call->given[at].option;
    if (!hitrace__is_among(given, options)) return given->name;
  }
  return NULL;
}

int hitrace__prepare_record(struct hitrace__call *call,
                            struct hitrace__record_run *run) {
  *run = (struct hitrace__record_run){0};
  if (call->word_count == 0 || call->words[0][0] == '\0') {
    return hitrace__misuse(
        call, "nothing to run, as in 'hitrace record -- node app.js'");
  }
  const char *stray = stray_option(call);
  if (stray != NULL) {
    return hitrace__misuse(call, "--%s goes with --otlp or --zipkin", stray);
  }
  const char *wanted = hitrace__value_of(call, "output");
  int error = ENAMETOOLONG;
  if (wanted == NULL) {
    error = make_dated_directory(run);
  } else if (strlen(wanted) < sizeof run->dir) {
    hitrace__copy_string(run->dir, sizeof run->dir, wanted);
    error = make_directory(run->dir, &run->is_new);
  }
  if (error != 0) {
    return hitrace__fail("cannot record into %s: %s",
                         wanted != NULL ? wanted : run->dir,
                         hitrace__cause_of(error).text);
  }
  if (hitrace__holds_recording(run->dir)) {
    hitrace__say("%s already holds a recording; adding to it", run->dir);
  }
  return 0;
}

int hitrace__run_record(struct hitrace__call *call,
                        struct hitrace__record_run *run) {
  struct hitrace__environment environment;
  int error = hitrace__make_environment(&environment, call, run->dir);
  if (error == 0) {
    error = hitrace__run_child(call->words, environment.entries, &run->fate);
  }
  hitrace__environment_free(&environment);
  if (error == 0) {
    hitrace__note_wait_status(run->dir, (uint32_t)run->fate.pid,
                              run->fate.status);
    return 0;
  }
  if (run->is_new) (void)rmdir(run->dir);
  return hitrace__fail("cannot run %s: %s", call->words[0],
                       hitrace__cause_of(error).text);
}

int hitrace__finish_record(struct hitrace__call *call,
                           const struct hitrace__record_run *run) {
  hitrace__summarise_record(call, run->dir);
  return hitrace__share_fate(run->fate);
}

static int run(struct hitrace__call *call) {
  struct hitrace__record_run record;
  int status = hitrace__prepare_record(call, &record);
  if (status == 0) status = hitrace__run_record(call, &record);
  return status == 0 ? hitrace__finish_record(call, &record) : status;
}

const struct hitrace__command hitrace__record_command = {
    .name = "record",
    .summary = "Run a command, and record it and its children",
    .usage =
        "hitrace record [-o DIR] [--ring] [--profile] [options] -- COMMAND...",
    .options = {options, hitrace__send_options, hitrace__query_options},
    .details =
        "The exit status is the command's. HITRACE_SIZE_KB and HITRACE_LEVEL "
        "are passed on.\n"
        "The options after --zipkin are about what is sent; all is recorded.",
    .takes_program = true,
    .run = run,
};
