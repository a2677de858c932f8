#include "reader/report/text/chain_text.h"

#include "reader/report/layout/columns.h"
#include "reader/report/text/details.h"
#include "reader/report/text/waterfall.h"

enum { CAUSES = 8, FRAMES = 4, TIME_WIDTH = 10, SHARE_WIDTH = 5 };
enum { CAUSE_INDENT = TIME_WIDTH + SHARE_WIDTH + HITRACE__GAP };

static void draw_header(const struct hitrace__thread_keys *places,
                        const struct hitrace__chain *chain,
                        const struct hitrace__reader *reader) {
  struct hitrace__terminal *terminal = places->terminal;
  const struct hitrace__summary *summary = chain->summary;
  const char *title = hitrace__phrase(
      terminal, "Chain  %s  %s  %s", hitrace__chain_digits(chain->id).text,
      hitrace__duration(hitrace__summary_ns(summary)).text,
      hitrace__joined(terminal, hitrace__chain_title(terminal, summary), "  ",
                      hitrace__chain_state(summary)));
  hitrace__paint_left(terminal, HITRACE__BOLD, title, terminal->width);
  hitrace__end_line(terminal);
  hitrace__paragraph(
      terminal, HITRACE__DIM, 0, "%s on %s of %s, from %s",
      hitrace__counted(summary->slices, "slice", NULL).text,
      hitrace__counted(places->threads.count, "thread", NULL).text,
      hitrace__counted(places->processes.count, "process", "processes").text,
      hitrace__clock_time(hitrace__unix_ns(reader, summary->first_ns)).text);
  if (chain->trace.high == 0 && chain->trace.low == chain->id) return;
  struct hitrace__output raw = {0};
  hitrace__put_trace_id(&raw, chain->trace);
  hitrace__paragraph(terminal, HITRACE__DIM, 0, "trace id %s",
                     hitrace__shown_output(terminal, &raw));
}

/* It wraps, since its end can be the id to look at next. */
static void draw_cause(struct hitrace__terminal *terminal, uint64_t ns,
                       uint64_t whole_ns, enum hitrace__style style,
                       const char *text) {
  hitrace__paint_right(terminal, HITRACE__PLAIN, hitrace__duration(ns).text,
                       TIME_WIDTH);
  hitrace__paint_right(terminal, HITRACE__PLAIN,
                       hitrace__share(ns, whole_ns).text, SHARE_WIDTH);
  for (int indent = HITRACE__GAP; text != NULL; indent = CAUSE_INDENT) {
    hitrace__skip_columns(terminal, indent);
    text = hitrace__wrap_line(terminal, style, text,
                              terminal->width - CAUSE_INDENT);
  }
}

/* The largest cause that names code, if it is a fair share. Collections and
 * waits for a CPU in its stall can be larger. */
static const struct hitrace__cause *main_culprit(
    const struct hitrace__chain *chain) {
  const uint64_t least_ns = hitrace__summary_ns(chain->summary) / 5;
  for (size_t at = 0; at < chain->cause_count; at++) {
    const struct hitrace__cause *cause = &chain->causes[at];
    if (at != 0 && cause->ns < least_ns) break;
    if (cause->stack != NULL || cause->by_chain != 0) return cause;
  }
  return NULL;
}

static void draw_causes(struct hitrace__terminal *terminal,
                        const struct hitrace__chain *chain, bool all) {
  if (chain->cause_count == 0) return;
  const uint64_t whole_ns = hitrace__summary_ns(chain->summary);
  const size_t count =
      all || chain->cause_count <= CAUSES ? chain->cause_count : CAUSES - 1;
  uint64_t left_ns = whole_ns;
  hitrace__heading(terminal, "Where the time went", "");
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__cause *cause = &chain->causes[at];
    draw_cause(terminal, cause->ns, whole_ns,
               at == 0 ? HITRACE__BOLD : HITRACE__PLAIN,
               hitrace__shown_cause(terminal, cause));
    if (cause->stack != NULL && cause->stack->count > 1 &&
        (all || cause == main_culprit(chain))) {
      hitrace__draw_stack(terminal, cause->stack, CAUSE_INDENT + HITRACE__GAP,
                          all ? SIZE_MAX : FRAMES);
    }
    left_ns -= cause->ns;
  }
  if (count == chain->cause_count) return;
  draw_cause(
      terminal, left_ns, whole_ns, HITRACE__DIM,
      hitrace__counted(chain->cause_count - count, "smaller cause", NULL).text);
}

static void draw_key(struct hitrace__terminal *terminal,
                     const struct hitrace__chain *chain) {
  bool was_held_up = false;
  for (size_t at = 0; at < chain->step_count; at++) {
    was_held_up |= hitrace__is_held_up(&chain->path[at]);
  }
  if (chain->omitted_rows != 0) {
    hitrace__paragraph(
        terminal, HITRACE__YELLOW, HITRACE__GAP,
        "%s did not fit; 'hitrace export --chain' has all",
        hitrace__counted(chain->omitted_rows, "later row", NULL).text);
  }
  if (chain->step_count == 0) return;
  hitrace__paragraph(
      terminal, HITRACE__DIM, 0,
      "* is on the critical path, █ is where that spent its time%s",
      was_held_up ? ", ▒ is where it was held up" : "");
}

static void suggest_next(struct hitrace__terminal *terminal,
                         const struct hitrace__chain *chain,
                         const char *paths) {
  hitrace__heading(terminal, "Next", "");
  const struct hitrace__cause *culprit = main_culprit(chain);
  if (culprit != NULL && culprit->by_chain != 0) {
    hitrace__suggest(
        terminal,
        hitrace__phrase(terminal, "chain %s %s",
                        hitrace__chain_digits(culprit->by_chain).text, paths));
  }
  hitrace__suggest(
      terminal,
      hitrace__phrase(terminal, "export %s --chain %s -o chain.pftrace", paths,
                      hitrace__chain_digits(chain->id).text));
}

void hitrace__draw_chain(struct hitrace__terminal *terminal,
                         const struct hitrace__chain *chain,
                         const struct hitrace__reader *reader, bool all,
                         const char *paths) {
  struct hitrace__thread_keys places;
  hitrace__find_thread_keys(&places, terminal, chain);
  draw_header(&places, chain, reader);
  hitrace__draw_waterfall(&places, chain, all);
  draw_key(terminal, chain);
  hitrace__draw_thread_keys(&places);
  draw_causes(terminal, chain, all);
  suggest_next(terminal, chain, paths);
  hitrace__thread_keys_free(&places);
}
