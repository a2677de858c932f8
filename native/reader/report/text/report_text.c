#include "reader/report/text/report_text.h"

#include "reader/report/text/details.h"
#include "reader/report/text/sections.h"

enum { ROWS = 10, SHORT_ROWS = 3 };

const char *hitrace__report_size(struct hitrace__terminal *terminal,
                                 const struct hitrace__report *report) {
  const uint64_t chains = report->slowest.offered;
  return hitrace__phrase(
      terminal, "%s%s%s from %s",
      hitrace__counted(report->extent.events, "event", NULL).text,
      chains != 0 ? " in " : "",
      chains != 0 ? hitrace__counted(chains, "chain", NULL).text : "",
      hitrace__counted(hitrace__count_processes(report->reader), "process",
                       "processes")
          .text);
}

static const char *files_in_state(struct hitrace__terminal *terminal,
                                  const struct hitrace__reader *reader,
                                  enum hitrace__source_state state,
                                  const char *words) {
  size_t count = 0;
  for (size_t at = 0; at < hitrace__reader_overview(reader).source_count;
       at++) {
    count += hitrace__reader_source(reader, at)->state == state;
  }
  return count != 0 ? hitrace__phrase(terminal, "%zu %s", count, words) : "";
}

static void draw_overview(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report) {
  const struct hitrace__reader *reader = report->reader;
  const char *states = hitrace__joined(
      terminal,
      files_in_state(terminal, reader, HITRACE__SOURCE_LIVE, "still recording"),
      ", ", files_in_state(terminal, reader, HITRACE__SOURCE_KILLED, "killed"));
  hitrace__paragraph(terminal, HITRACE__BOLD, 0, "%s%s%s%s",
                     hitrace__report_size(terminal, report),
                     *states ? " (" : "", states, *states ? ")" : "");
  hitrace__paragraph(
      terminal, HITRACE__DIM, 0, "%s from %s",
      hitrace__duration(hitrace__extent_ns(&report->extent)).text,
      hitrace__clock_time(hitrace__unix_ns(reader, report->extent.started_ns))
          .text);
}

/* Draws the heading before the first. */
static void draw_loss(struct hitrace__terminal *terminal, size_t *drawn,
                      const char *subject, const char *rest) {
  if ((*drawn)++ == 0) hitrace__heading(terminal, "Lost", "");
  hitrace__paragraph(terminal, HITRACE__PLAIN, HITRACE__GAP, "%s %s", subject,
                     rest);
}

static void draw_losses(struct hitrace__terminal *terminal,
                        const struct hitrace__report *report, size_t limit) {
  const struct hitrace__overview overview =
      hitrace__reader_overview(report->reader);
  size_t drawn = 0;
  size_t more = 0;
  bool lacked_room = false;
  for (size_t index = 0; index < overview.source_count; index++) {
    const struct hitrace__source *source =
        hitrace__reader_source(report->reader, index);
    const struct hitrace__losses losses = hitrace__losses_of(source);
    lacked_room |= source->dropped != 0 || source->overwritten != 0;
    for (size_t at = 0; at < losses.count; at++) {
      more += drawn == limit;
      if (drawn == limit) continue;
      draw_loss(terminal, &drawn,
                hitrace__phrase(terminal, "%s (pid %u)", source->process->label,
                                source->process->pid),
                losses.phrases[at].text);
    }
  }
  if (more != 0) {
    draw_loss(terminal, &drawn, "and",
              hitrace__counted(more, "more loss", "more losses").text);
  }
  if (overview.orphan_ends != 0) {
    draw_loss(terminal, &drawn,
              hitrace__counted(overview.orphan_ends, "end", NULL).text,
              "had no begin");
  }
  if (report->open.lost_ends != 0) {
    draw_loss(terminal, &drawn,
              hitrace__counted(report->open.lost_ends, "slice", NULL).text,
              "may have ended among the missing events");
  }
  if (report->open.crossed_ends != 0) {
    draw_loss(
        terminal, &drawn,
        hitrace__counted(report->open.crossed_ends, "slice", NULL).text,
        "ended under another chain than they began in, so their durations may "
        "be swapped: fibers and coroutines need <hitrace/slice.h>");
  }
  if (lacked_room)
    draw_loss(terminal, &drawn, "HITRACE_SIZE_KB",
              "gives a recording more room");
  if (drawn != 0) return;
  hitrace__heading(
      terminal, "Lost",
      overview.problem_count != 0 ? "what could not be read" : "nothing");
}

const char *hitrace__why_no_markers(const struct hitrace__reader *reader) {
  const size_t count = hitrace__reader_overview(reader).source_count;
  bool has_daemon = false;
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__source *source = hitrace__reader_source(reader, at);
    if (source->lost_a_child) return "the program's children could not record";
    has_daemon |= source->daemonised;
  }
  return has_daemon ? "the program forked and left, as a daemon does; its "
                      "child records from its first marker on"
                    : "the program may have no markers (try "
                      "hiTraceMeter.trace, or HITRACE_SCOPE in C), or only "
                      "ones below HITRACE_LEVEL";
}

/* The chain most worth a look, or 0. */
static uint64_t first_suspect(const struct hitrace__report *report) {
  const struct hitrace__death *deaths = report->deaths.list.items;
  for (size_t at = 0; at < report->deaths.list.count; at++) {
    if (deaths[at].chain != 0) return deaths[at].chain;
  }
  for (size_t at = 0; at < report->open.unfinished.count; at++) {
    const struct hitrace__event *end = report->open.unfinished.rows[at].item;
    if (end->slice->begin.id.valid) return end->slice->begin.id.chain;
  }
  const struct hitrace__listed_chain *failed = report->failed.rows[0].item;
  const struct hitrace__listed_chain *slowest = report->slowest.rows[0].item;
  if (failed != NULL && failed->summary.status == HITRACE__STATUS_FAILED)
    return failed->id;
  return slowest != NULL ? slowest->id : 0;
}

static void suggest_next(struct hitrace__terminal *terminal,
                         const struct hitrace__report *report,
                         const char *paths) {
  const uint64_t chain = first_suspect(report);
  if (chain != 0) {
    hitrace__suggest(terminal,
                     hitrace__phrase(terminal, "chain %s %s",
                                     hitrace__chain_digits(chain).text, paths));
  }
  hitrace__suggest(terminal, hitrace__phrase(terminal, "view %s", paths));
}

void hitrace__draw_report(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, bool all,
                          const char *filter, const char *paths) {
  static hitrace__section *const sections[] = {
      hitrace__draw_unfinished,
      hitrace__draw_stalls,
      hitrace__draw_failed,
      hitrace__draw_routes,
      hitrace__draw_comparisons,
      hitrace__draw_slowest,
      hitrace__draw_slice_totals,
      hitrace__draw_counters,
      draw_losses,
  };
  const size_t limit = all ? HITRACE__ALL_ROWS : ROWS;
  hitrace__draw_deaths(terminal, report, limit);
  if (report->deaths.list.count != 0) hitrace__end_line(terminal);
  if (*filter != '\0')
    hitrace__paragraph(terminal, HITRACE__YELLOW, 0, "Only %s", filter);
  draw_overview(terminal, report);
  for (size_t at = 0; at < sizeof sections / sizeof *sections; at++) {
    sections[at](terminal, report, limit);
  }
  if (!report->has_markers && *filter == '\0') {
    hitrace__end_line(terminal);
    hitrace__paragraph(
        terminal, HITRACE__PLAIN, 0, "No %s were recorded: %s.",
        report->extent.events == 0 ? "events" : "markers or requests",
        hitrace__why_no_markers(report->reader));
  }
  if (report->extent.events == 0) return;
  hitrace__heading(terminal, "Next", "");
  suggest_next(terminal, report, paths);
}

void hitrace__draw_short_report(struct hitrace__terminal *terminal,
                                const struct hitrace__report *report,
                                const char *paths) {
  if (report->deaths.list.count != 0) hitrace__end_line(terminal);
  hitrace__draw_deaths(terminal, report, SHORT_ROWS);
  if (!report->has_markers && report->stalls.count == 0) return;
  hitrace__draw_unfinished(terminal, report, SHORT_ROWS);
  hitrace__draw_stalls(terminal, report, SHORT_ROWS);
  hitrace__draw_failed(terminal, report, SHORT_ROWS);
  if (report->slowest.count != 0) {
    hitrace__draw_slowest(terminal, report, SHORT_ROWS);
  } else if (report->totals.slices.count != 0) {
    hitrace__draw_slice_totals(terminal, report, SHORT_ROWS);
  } else {
    hitrace__draw_counters(terminal, report, SHORT_ROWS);
  }
  hitrace__heading(terminal, "Next", "");
  hitrace__suggest(terminal, hitrace__phrase(terminal, "report %s", paths));
  suggest_next(terminal, report, paths);
}
