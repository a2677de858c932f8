#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

enum { DATE_SIZE = sizeof "2030-01-31", TIME_SIZE = sizeof "14:05:00" - 1 };

/* "in POST /export 5be0912c44d7a08, running for 3.20 s". */
static void draw_open_slice(struct hitrace__terminal *terminal,
                            const struct hitrace__report *report,
                            const struct hitrace__death *death,
                            const struct hitrace__last_slice *last,
                            const char *chain) {
  const struct hitrace__slice *slice =
      hitrace__unfinished_slice(&report->open, last->id);
  const char *title = slice != NULL ? hitrace__slice_title(terminal, slice)
                                    : hitrace__shown(terminal, last->name);
  const char *details = hitrace__slice_details(terminal, slice, false);
  const uint64_t ns = hitrace__elapsed(last->start_ns, death->time_ns);
  hitrace__paragraph(
      terminal, HITRACE__PLAIN, HITRACE__GAP, "in %s, running for %s%s%s%s",
      hitrace__joined(terminal, title, " ", chain), hitrace__duration(ns).text,
      *details ? " (" : "", details, *details ? ")" : "");
}

static void draw_culprit(struct hitrace__terminal *terminal,
                         const struct hitrace__report *report,
                         const struct hitrace__death *death) {
  const char *chain =
      death->chain != 0
          ? hitrace__phrase(terminal, "%s",
                            hitrace__chain_digits(death->chain).text)
          : "";
  if (death->request.id != 0) {
    draw_open_slice(terminal, report, death, &death->request, chain);
  } else if (death->chain != 0) {
    hitrace__paragraph(terminal, HITRACE__PLAIN, HITRACE__GAP, "in chain %s",
                       chain);
  }
  if (death->slice.id != 0 && death->slice.id != death->request.id) {
    draw_open_slice(terminal, report, death, &death->slice, "");
  }
  if (death->tid != 0 && death->tid != death->source->process->pid) {
    hitrace__paragraph(
        terminal, HITRACE__PLAIN, HITRACE__GAP, "on thread %s",
        hitrace__joined(terminal, hitrace__shown(terminal, death->thread_name),
                        " ",
                        hitrace__phrase(terminal, "(tid %u)", death->tid)));
  }
}

static void draw_death(struct hitrace__terminal *terminal,
                       const struct hitrace__report *report,
                       const struct hitrace__death *death, size_t frames) {
  const struct hitrace__process *process = death->source->process;
  const struct hitrace__words time =
      hitrace__clock_time(hitrace__unix_ns(report->reader, death->time_ns));
  struct hitrace__output raw = {0};
  hitrace__put_death(&raw, death);
  hitrace__paragraph(terminal, HITRACE__RED, 0, "%s (pid %u) %s %s %.*s",
                     process->label, process->pid,
                     hitrace__shown_output(terminal, &raw),
                     death->reason == HITRACE__DEATH_UNKNOWN ? "after" : "at",
                     TIME_SIZE, time.text + DATE_SIZE);
  if (death->error.size != 0) {
    hitrace__paragraph(terminal, HITRACE__BOLD, HITRACE__GAP, "%s",
                       hitrace__shown(terminal, death->error));
  }
  if (death->stalled_ns != 0) {
    hitrace__paragraph(terminal, HITRACE__PLAIN, HITRACE__GAP,
                       "while its event loop had been stalled for at least %s",
                       hitrace__duration(death->stalled_ns).text);
  }
  draw_culprit(terminal, report, death);
  hitrace__draw_stack(terminal, death->stack, HITRACE__GAP, frames);
  if (death->waiting == 0) return;
  const bool has_culprit = death->chain != 0;
  hitrace__paragraph(
      terminal, HITRACE__DIM, HITRACE__GAP, "%s %s %s",
      hitrace__counted(death->waiting,
                       has_culprit ? "other request" : "request", NULL)
          .text,
      death->waiting == 1 ? "was" : "were", has_culprit ? "waiting" : "open");
}

void hitrace__draw_deaths(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, size_t limit) {
  const struct hitrace__array *list = &report->deaths.list;
  const size_t count = hitrace__at_most(list->count, limit);
  for (size_t at = 0; at < count; at++) {
    if (at != 0) hitrace__end_line(terminal);
    draw_death(terminal, report,
               (const struct hitrace__death *)list->items + at,
               limit == HITRACE__ALL_ROWS ? limit : 5);
  }
  if (count == list->count) return;
  hitrace__end_line(terminal);
  hitrace__paragraph(
      terminal, HITRACE__RED, 0, "and %s",
      hitrace__counted(list->count - count, "later death", NULL).text);
}
