#include "cli/record/summary.h"

#include <unistd.h>

#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "reader/report/text/report_text.h"

static void say_size(struct hitrace__terminal *terminal,
                     const struct hitrace__call *call,
                     const struct hitrace__report *report, const char *dir) {
  const struct hitrace__overview overview =
      hitrace__reader_overview(report->reader);
  if (report->has_markers) {
    hitrace__say("recorded %s into %s", hitrace__report_size(terminal, report),
                 dir);
  } else if (overview.source_count != 0) {
    hitrace__say("no %s were recorded, though %s loaded hitrace",
                 report->extent.events == 0 ? "events" : "markers or requests",
                 hitrace__counted(hitrace__count_processes(report->reader),
                                  "process", "processes")
                     .text);
    hitrace__say("%s", hitrace__why_no_markers(report->reader));
  } else if (overview.problem_count == 0) {
    hitrace__say("nothing was recorded: no process loaded hitrace");
    hitrace__say(
        "Node.js %s, and C must be linked with 'hitrace config --libs'",
        call->installation->preload != NULL ? "must get NODE_OPTIONS"
                                            : "needs the npm package hitrace");
  }
}

static void say_who_goes_on(const struct hitrace__reader *reader) {
  for (size_t at = 0; at < hitrace__reader_overview(reader).source_count;
       at++) {
    const struct hitrace__source *source = hitrace__reader_source(reader, at);
    if (source->state != HITRACE__SOURCE_LIVE) continue;
    hitrace__say("%s (pid %u) is still running and recording",
                 source->process->label, source->process->pid);
  }
}

void hitrace__summarise_record(const struct hitrace__call *call,
                               const char *dir) {
  /* Following makes an empty directory no error. */
  const struct hitrace__read_options options = {.follow = true};
  struct hitrace__reader *reader = hitrace__reader_open(&dir, 1, &options);
  if (reader != NULL) hitrace__reader_refresh(reader, true);
  struct hitrace__report *report =
      reader != NULL ? hitrace__read_report(reader, false) : NULL;
  if (report != NULL) {
    struct hitrace__terminal terminal = hitrace__terminal_for(STDERR_FILENO);
    say_size(&terminal, call, report, dir);
    say_who_goes_on(reader);
    hitrace__say_losses(reader);
    (void)hitrace__say_problems(reader, 0);
    hitrace__draw_short_report(&terminal, report,
                               hitrace__shell_words(&terminal, &dir, 1));
    (void)hitrace__write_all(STDERR_FILENO, terminal.out.data,
                             terminal.out.size);
    hitrace__terminal_free(&terminal);
  } else {
    hitrace__say("cannot summarise %s: out of memory", dir);
  }
  hitrace__report_free(report);
  hitrace__reader_close(reader);
}
