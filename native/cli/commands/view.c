#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "reader/view/page.h"

static const struct hitrace__option options[] = {
    {"output", 'o', "FILE",
     "Write here (default: DIR.html, or stdout if that is not a terminal)"},
    {0},
};

struct view {
  const struct hitrace__selection *selection;
  struct hitrace__page_job job;
  const char *file;
  struct hitrace__sink sink;
  bool is_open;
};

/* The last part of the path, without .hitrace. */
static const char *name_of(struct hitrace__terminal *terminal,
                           const char *path) {
  char absolute[PATH_MAX];
  if (realpath(path, absolute) != NULL) path = absolute;
  const char *slash = strrchr(path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  const size_t size = hitrace__is_recording_name(name)
                          ? (size_t)(strrchr(name, '.') - name)
                          : strlen(name);
  return size != 0 ? hitrace__shown(terminal, hitrace__text_at(name, size))
                   : "hitrace";
}

/* The file is made at the first bytes, so a chain that is missing makes none.
 */
static bool step(void *context, const struct hitrace__reader *reader,
                 struct hitrace__output *out) {
  struct view *view = context;
  hitrace__show_progress(reader == view->job.survey ? "Reading" : "Writing",
                         reader);
  if (out->size == 0) return true;
  if (!view->is_open) {
    if (hitrace__reader_overview(view->job.survey).events_passed == 0) {
      view->sink.status = hitrace__say_empty(view->selection, "events");
      if (view->sink.status != 0) return false;
    }
    hitrace__open_sink(&view->sink, view->file);
    view->is_open = true;
  }
  return hitrace__drain(&view->sink, out);
}

static void say_address(const char *file) {
  char absolute[PATH_MAX];
  if (realpath(file, absolute) == NULL) return;
  struct hitrace__output address = {0};
  for (const char *at = absolute; *at != '\0'; at++) {
    if (isalnum((unsigned char)*at) || strchr("/-_.~+,=@:", *at) != NULL) {
      hitrace__put_char(&address, *at);
    } else {
      hitrace__put_char(&address, '%');
      hitrace__put_hex(&address, (unsigned char)*at, 2);
    }
  }
  hitrace__say("open file://%.*s", (int)address.size, address.data);
  free(address.data);
}

static int write_page(struct view *view) {
  struct hitrace__output omission = {0};
  const int error = hitrace__write_page(&view->job, &omission);
  int status = hitrace__close_sink(&view->sink);
  if (error == -ENOMEM) status = hitrace__no_memory();
  if (error == 0 && status == 0) {
    hitrace__say_losses(view->job.reader);
    if (omission.size != 0) {
      hitrace__say("%.*s", (int)omission.size, omission.data);
    }
    status = hitrace__say_problems(view->job.reader, 0);
    if (view->sink.file != NULL) say_address(view->sink.file);
  }
  free(omission.data);
  return status;
}

static int view_selection(const struct hitrace__selection *selection) {
  struct hitrace__terminal *terminal = &selection->call->terminal;
  const struct hitrace__paths *paths = &selection->paths;
  struct view view = {
      .selection = selection,
      .file = hitrace__value_of(selection->call, "output"),
  };
  const char *title = name_of(terminal, paths->names[0]);
  if (view.file == NULL && isatty(STDOUT_FILENO)) {
    view.file = hitrace__phrase(terminal, "%s.html", title);
  }
  for (size_t at = 1; at < paths->count && strlen(title) < PATH_MAX; at++) {
    title = hitrace__phrase(terminal, "%s, %s", title,
                            name_of(terminal, paths->names[at]));
  }
  view.job = (struct hitrace__page_job){
      .title = hitrace__text_of(title),
      .filter = hitrace__text_of(selection->label),
      .step = step,
      .context = &view,
  };
  const enum hitrace__reading how = HITRACE__WITH_CAUSES;
  int status = hitrace__open_selection(selection, how, &view.job.survey);
  if (status == 0) {
    status = hitrace__open_selection(selection, how, &view.job.reader);
  }
  if (status == 0) status = write_page(&view);
  hitrace__reader_close(view.job.survey);
  hitrace__reader_close(view.job.reader);
  return status;
}

static int run(struct hitrace__call *call) {
  struct hitrace__selection selection;
  int status = hitrace__select_words(&selection, call);
  if (status == 0) status = view_selection(&selection);
  hitrace__selection_free(&selection);
  return status;
}

const struct hitrace__command hitrace__view_command = {
    .name = "view",
    .summary =
        "Write a recording as one web page, with a timeline and its chains",
    .usage = "hitrace view [DIR...] [-o FILE] [options]",
    .options = {options, hitrace__query_options, hitrace__range_options},
    .details =
        "The page works offline and fetches nothing. It "
        "holds " HITRACE__PAGE_LIMIT
        ";\npast that, it keeps the slowest, failed and unfinished chains.",
    .run = run,
};
