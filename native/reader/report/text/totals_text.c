/* The report's tables of slices and counters by name. */
#include <inttypes.h>
#include <math.h>

#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

static void add_slices(struct hitrace__table *table,
                       const struct hitrace__slice_total *sum) {
  struct hitrace__terminal *terminal = table->terminal;
  const bool is_lump = sum->number == HITRACE__REPORT_NAMES;
  const uint64_t times[] = {
      sum->total_ns, sum->self_ns, hitrace__percentile(&sum->durations, 50),
      hitrace__percentile(&sum->durations, 99), sum->durations.max};
  hitrace__cell(table, is_lump ? "(all other names)"
                               : hitrace__shown_title(terminal, sum->name,
                                                      hitrace__text_of("")));
  hitrace__cell(table, hitrace__grouped(sum->durations.count).text);
  for (size_t at = 0; at < sizeof times / sizeof *times; at++) {
    hitrace__cell(table, hitrace__duration(times[at]).text);
  }
  hitrace__cell(table,
                sum->failed != 0 ? hitrace__grouped(sum->failed).text : "");
  hitrace__cell(table, is_lump ? ""
                               : hitrace__slice_details(
                                     terminal, sum->slowest->slice, false));
}

void hitrace__draw_slice_totals(struct hitrace__terminal *terminal,
                                const struct hitrace__report *report,
                                size_t limit) {
  const struct hitrace__array *sums = &report->totals.slices;
  const size_t count = hitrace__at_most(sums->count, 2 * limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__PROSE_COLUMN("NAME", 0),
                  HITRACE__NUMBER_COLUMN("COUNT", 0),
                  HITRACE__NUMBER_COLUMN("TOTAL", 0),
                  HITRACE__NUMBER_COLUMN("SELF", 0),
                  HITRACE__NUMBER_COLUMN("P50", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("P99", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("MAX", HITRACE__OPTIONAL),
                  {"FAILED", HITRACE__NUMBER | HITRACE__OPTIONAL, HITRACE__RED},
                  {"THE SLOWEST", HITRACE__PROSE | HITRACE__OPTIONAL,
                   HITRACE__DIM}},
  };
  for (size_t at = 0; at < count; at++) {
    add_slices(&table, (const struct hitrace__slice_total *)sums->items + at);
  }
  hitrace__list_heading(terminal, "Slices by name", count, sums->count,
                        "most self time first");
  hitrace__draw_table(&table);
}

static const char *shown_sample(struct hitrace__terminal *terminal,
                                struct hitrace__counter_sample sample) {
  if (!sample.is_real)
    return hitrace__phrase(terminal, "%" PRId64, sample.integer);
  if (isfinite(sample.real)) {
    const bool is_large = sample.real >= 1e7 || sample.real <= -1e7;
    const bool is_huge = sample.real >= 1e21 || sample.real <= -1e21;
    return hitrace__phrase(terminal, is_large && !is_huge ? "%.0f" : "%.7g",
                           sample.real);
  }
  struct hitrace__output raw = {0};
  hitrace__put_double(&raw, sample.real);
  return hitrace__shown_output(terminal, &raw);
}

void hitrace__draw_counters(struct hitrace__terminal *terminal,
                            const struct hitrace__report *report,
                            size_t limit) {
  const struct hitrace__totals *totals = &report->totals;
  const size_t count = hitrace__at_most(totals->counters.count, 2 * limit);
  if (count == 0) return;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {HITRACE__PROSE_COLUMN("NAME", 0),
                  HITRACE__NUMBER_COLUMN("LAST", 0),
                  HITRACE__NUMBER_COLUMN("MIN", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("MAX", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("SAMPLES", HITRACE__OPTIONAL),
                  HITRACE__NUMBER_COLUMN("PID", HITRACE__OPTIONAL),
                  HITRACE__PROSE_COLUMN("PROCESS", HITRACE__OPTIONAL)},
  };
  const struct hitrace__counter_total *sum = totals->counters.items;
  for (size_t at = 0; at < count; at++, sum++) {
    hitrace__cell(&table, hitrace__shown(terminal, sum->name));
    hitrace__cell(&table, shown_sample(terminal, sum->last));
    hitrace__cell(&table, shown_sample(terminal, sum->min));
    hitrace__cell(&table, shown_sample(terminal, sum->max));
    hitrace__cell(&table, hitrace__grouped(sum->count).text);
    hitrace__cell(&table, hitrace__phrase(terminal, "%u", sum->process->pid));
    hitrace__cell(&table, sum->process->label);
  }
  hitrace__list_heading(terminal, "Counters", count, totals->counters.count,
                        "by name");
  hitrace__draw_table(&table);
  if (totals->other_samples == 0) return;
  hitrace__paragraph(
      terminal, HITRACE__DIM, HITRACE__GAP, "and %s of further counters",
      hitrace__counted(totals->other_samples, "sample", NULL).text);
}
