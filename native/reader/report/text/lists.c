/* The report's lists of single slices and chains. */
#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

#define START_COLUMN \
  { "BEGAN AT", HITRACE__NUMBER | HITRACE__OPTIONAL, HITRACE__DIM }

/* Why the slice has no end. */
static const char *state_of(const struct hitrace__slice *slice) {
  const enum hitrace__source_state state = slice->begin.source->state;
  if (state == HITRACE__SOURCE_STOPPED) return "rec. stopped";
  if (state == HITRACE__SOURCE_FAILED) return "rec. failed";
  return state == HITRACE__SOURCE_LIVE ? hitrace__outcome_name(slice->outcome)
                                       : hitrace__source_state_name(state);
}

static void add_unfinished(struct hitrace__table *table,
                           const struct hitrace__slice *slice) {
  struct hitrace__terminal *terminal = table->terminal;
  const struct hitrace__event *begin = &slice->begin;
  const struct hitrace__process *process = begin->thread->process;
  /* A killed process leaves no time of death, only that of its last event. */
  const bool is_older = begin->source->state == HITRACE__SOURCE_KILLED;
  const uint64_t age_ns = hitrace__elapsed(begin->time_ns, slice->end_ns);
  hitrace__cell(table, begin->id.valid
                           ? hitrace__chain_digits(begin->id.chain).text
                           : "");
  hitrace__cell(table, hitrace__phrase(terminal, "%s%s", is_older ? "≥ " : "",
                                       hitrace__duration(age_ns).text));
  hitrace__cell(table, hitrace__slice_title(terminal, slice));
  hitrace__cell(table, state_of(slice));
  hitrace__cell(table, hitrace__phrase(terminal, "%u/%u", process->pid,
                                       begin->thread->tid));
  hitrace__cell(table, process->label);
  hitrace__cell(table, begin->thread->name);
  hitrace__row_note(table, hitrace__slice_details(terminal, slice, false));
}

void hitrace__draw_unfinished(struct hitrace__terminal *terminal,
                              const struct hitrace__report *report,
                              size_t limit) {
  const struct hitrace__ranking *list = &report->open.unfinished;
  const size_t count = hitrace__at_most(list->count, limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__CHAIN_COLUMN,
                  HITRACE__NUMBER_COLUMN("AGE", 0),
                  {"SLICE", HITRACE__PROSE, HITRACE__YELLOW},
                  {"STATE", HITRACE__OPTIONAL, HITRACE__PLAIN},
                  {"PID/TID", HITRACE__OPTIONAL, HITRACE__PLAIN},
                  HITRACE__PROSE_COLUMN("PROCESS", HITRACE__OPTIONAL),
                  {"THREAD", HITRACE__OPTIONAL, HITRACE__PLAIN}},
  };
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__event *end = list->rows[at].item;
    add_unfinished(&table, end->slice);
  }
  hitrace__list_heading(terminal, "Unfinished work", count, list->offered,
                        "likeliest cause first");
  hitrace__draw_table(&table);
}

/* The details of the chain's root, and then those of `inner`. */
static const char *note_on(struct hitrace__terminal *terminal,
                           const struct hitrace__report *report,
                           const struct hitrace__listed_chain *chain,
                           const struct hitrace__slice *inner) {
  const struct hitrace__slice *root = hitrace__notable_slice(
      &report->notable, chain->id, chain->summary.root_id);
  const char *note = hitrace__slice_details(terminal, root, false);
  const char *more = hitrace__slice_details(terminal, inner, false);
  if (*more == '\0' || (root != NULL && root->id == inner->id)) return note;
  return hitrace__joined(
      terminal, note, "; ",
      hitrace__phrase(terminal, "%s: %s", hitrace__slice_title(terminal, inner),
                      more));
}

static const char *first_frame(struct hitrace__terminal *terminal,
                               const struct hitrace__slice *slice) {
  struct hitrace__text stack =
      slice != NULL ? slice->stack : hitrace__text_of("");
  const char *line = "";
  while (line != NULL && strncmp(line, "at ", 3) != 0) {
    line = hitrace__next_stack_line(terminal, &stack);
  }
  return line != NULL ? line : "";
}

/* Adds the cells that both lists of chains start with. */
static void add_chain(struct hitrace__table *table,
                      const struct hitrace__listed_chain *chain,
                      const char *state) {
  const struct hitrace__summary *summary = &chain->summary;
  hitrace__cell(table, hitrace__chain_digits(chain->id).text);
  hitrace__cell(table, hitrace__duration(hitrace__summary_ns(summary)).text);
  hitrace__cell(table, hitrace__chain_title(table->terminal, summary));
  hitrace__styled_cell(table,
                       summary->status == HITRACE__STATUS_FAILED
                           ? HITRACE__RED
                           : HITRACE__YELLOW,
                       state);
}

static void add_start(struct hitrace__table *table,
                      const struct hitrace__report *report,
                      const struct hitrace__listed_chain *chain) {
  const uint64_t ns =
      hitrace__elapsed(report->extent.started_ns, chain->summary.first_ns);
  hitrace__cell(table, hitrace__duration(ns).text);
}

static void add_failed(struct hitrace__table *table,
                       const struct hitrace__report *report,
                       const struct hitrace__listed_chain *chain) {
  struct hitrace__terminal *terminal = table->terminal;
  const struct hitrace__summary *summary = &chain->summary;
  const bool is_fatal = summary->status == HITRACE__STATUS_FAILED;
  const bool is_own =
      hitrace__label_equal(summary->failed_slice, summary->name);
  const char *failure = hitrace__joined(
      terminal,
      is_own ? "" : hitrace__shown_label(terminal, summary->failed_slice), ": ",
      hitrace__shown_label(terminal, summary->error));
  add_chain(table, chain, is_fatal ? "" : hitrace__chain_state(summary));
  hitrace__styled_cell(table, is_fatal ? HITRACE__RED : HITRACE__PLAIN,
                       *failure != '\0' ? failure : "failed");
  add_start(table, report, chain);
  const struct hitrace__slice *failed = hitrace__notable_slice(
      &report->notable, chain->id, summary->failed_slice_id);
  hitrace__row_note(
      table, hitrace__joined(terminal, note_on(terminal, report, chain, failed),
                             "; ", first_frame(terminal, failed)));
}

void hitrace__draw_failed(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, size_t limit) {
  const size_t count = hitrace__at_most(report->failed.count, limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__CHAIN_COLUMN,
                  HITRACE__NUMBER_COLUMN("TIME", 0),
                  HITRACE__PROSE_COLUMN("NAME", 0),
                  {"STATE", 0, HITRACE__PLAIN},
                  HITRACE__PROSE_COLUMN("FAILURE", 0),
                  START_COLUMN},
  };
  for (size_t at = 0; at < count; at++) {
    add_failed(&table, report, report->failed.rows[at].item);
  }
  hitrace__list_heading(
      terminal, "Failed chains", count, report->failed.offered,
      report->recovered == 0
          ? "latest first"
          : hitrace__phrase(terminal,
                            "latest first; last, %s with no failed root",
                            hitrace__grouped(report->recovered).text));
  hitrace__draw_table(&table);
}

static void add_slow(struct hitrace__table *table,
                     const struct hitrace__report *report,
                     const struct hitrace__listed_chain *chain) {
  struct hitrace__terminal *terminal = table->terminal;
  const uint64_t ns = hitrace__summary_ns(&chain->summary);
  add_chain(table, chain, hitrace__chain_state(&chain->summary));
  hitrace__cell(
      table,
      chain->cause.ns == 0
          ? ""
          : hitrace__phrase(terminal, "%4s %s",
                            hitrace__share(chain->cause.ns, ns).text,
                            hitrace__shown_cause(terminal, &chain->cause)));
  add_start(table, report, chain);
  hitrace__row_note(
      table, note_on(terminal, report, chain,
                     hitrace__heaviest_slice(&report->notable, chain->id)));
}

void hitrace__draw_slowest(struct hitrace__terminal *terminal,
                           const struct hitrace__report *report, size_t limit) {
  const size_t count = hitrace__at_most(report->slowest.count, limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__CHAIN_COLUMN,
                  HITRACE__NUMBER_COLUMN("TIME", 0),
                  HITRACE__PROSE_COLUMN("NAME", 0),
                  {"STATE", HITRACE__OPTIONAL, HITRACE__PLAIN},
                  HITRACE__PROSE_COLUMN("MOST TIME IN", HITRACE__OPTIONAL),
                  START_COLUMN},
  };
  for (size_t at = 0; at < count; at++) {
    add_slow(&table, report, report->slowest.rows[at].item);
  }
  hitrace__list_heading(terminal, "Slowest chains", count,
                        report->slowest.offered, "slowest first");
  hitrace__draw_table(&table);
}
