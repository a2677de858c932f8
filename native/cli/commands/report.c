#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "reader/report/json/json_output.h"
#include "reader/report/text/report_text.h"

static const struct hitrace__option options[] = {
    {"all", 'a', NULL, "Show every name, and up to 100 rows of each list"},
    {"json", 0, NULL, "Write all of it as JSON"},
    {0},
};

static int print_report(const struct hitrace__selection *selection,
                        const struct hitrace__report *report) {
  struct hitrace__call *call = selection->call;
  struct hitrace__terminal *terminal = &call->terminal;
  if (hitrace__value_of(call, "json") != NULL) {
    hitrace__report_json(&terminal->out, report);
  } else {
    hitrace__draw_report(terminal, report,
                         hitrace__value_of(call, "all") != NULL,
                         selection->label,
                         hitrace__shell_words(terminal, selection->paths.names,
                                              selection->paths.count));
  }
  int status = hitrace__print(&terminal->out);
  status |= hitrace__say_problems(report->reader, 0);
  const bool is_empty =
      hitrace__reader_overview(report->reader).events_passed == 0;
  if (is_empty && *selection->label != '\0')
    status |= hitrace__say_empty(selection, "events");
  return status;
}

static int run(struct hitrace__call *call) {
  struct hitrace__selection selection;
  struct hitrace__reader *reader = NULL;
  int status = hitrace__select_words(&selection, call);
  if (status == 0)
    status = hitrace__open_selection(&selection, HITRACE__WITH_CAUSES, &reader);
  if (status == 0) {
    struct hitrace__report *report =
        hitrace__read_report(reader, hitrace__value_of(call, "name") != NULL);
    status = report != NULL ? print_report(&selection, report)
                            : hitrace__no_memory();
    hitrace__report_free(report);
  }
  hitrace__reader_close(reader);
  hitrace__selection_free(&selection);
  return status;
}

const struct hitrace__command hitrace__report_command = {
    .name = "report",
    .summary =
        "Show what died, what was slow, what failed and what never finished",
    .usage = "hitrace report [DIR...] [--all] [--json] [options]",
    .options = {options, hitrace__query_options, hitrace__range_options},
    .details =
        "The recorded process can be running, stuck or dead.\n"
        "With --name, a route's slowest requests are set beside its typical "
        "ones.",
    .run = run,
};
