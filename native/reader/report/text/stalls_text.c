#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

static void add_stalls(struct hitrace__table *table,
                       const struct hitrace__stall_group *group) {
  struct hitrace__terminal *terminal = table->terminal;
  const struct hitrace__stall *longest = group->longest;
  struct hitrace__output raw = {0};
  hitrace__put_stall_culprit(&raw, longest);
  hitrace__cell(table, hitrace__shown_output(terminal, &raw));
  hitrace__cell(table, hitrace__grouped(group->count).text);
  hitrace__cell(table, hitrace__duration(group->total_ns).text);
  hitrace__cell(table,
                hitrace__phrase(terminal, "%s%s", longest->ongoing ? "≥ " : "",
                                hitrace__duration(longest->duration_ns).text));
  hitrace__cell(table, longest->chain != 0
                           ? hitrace__chain_digits(longest->chain).text
                           : "");
  hitrace__cell(
      table,
      group->delayed_chains == 0
          ? ""
          : hitrace__phrase(
                terminal, "%s, by %s in all",
                hitrace__counted(group->delayed_chains, "request", NULL).text,
                hitrace__duration(group->delayed_ns).text));
  if (longest->ongoing) {
    hitrace__row_note(table,
                      "still going on when the recording was last written");
  } else if (group->away_ns > group->total_ns / 2) {
    hitrace__row_note(
        table, hitrace__phrase(terminal, "%s of that was waiting for a CPU",
                               hitrace__duration(group->away_ns).text));
  }
}

void hitrace__draw_stalls(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, size_t limit) {
  const struct hitrace__array *groups = &report->stalls.groups;
  const size_t count = hitrace__at_most(groups->count, limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {{"HELD BY", HITRACE__PROSE, HITRACE__YELLOW},
                  HITRACE__NUMBER_COLUMN("COUNT", 0),
                  HITRACE__NUMBER_COLUMN("TOTAL", 0),
                  HITRACE__NUMBER_COLUMN("LONGEST", HITRACE__OPTIONAL),
                  {"ITS CHAIN", HITRACE__OPTIONAL, HITRACE__CYAN},
                  HITRACE__PROSE_COLUMN("DELAYED", HITRACE__OPTIONAL)},
  };
  for (size_t at = 0; at < count; at++) {
    add_stalls(&table, (const struct hitrace__stall_group *)groups->items + at);
  }
  hitrace__list_heading(terminal, "Stalls of the event loop, by function",
                        count, groups->count, "most time first");
  hitrace__draw_table(&table);
}
