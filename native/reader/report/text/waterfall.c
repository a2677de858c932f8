#include "reader/report/text/waterfall.h"

#include <stdlib.h>

#include "reader/report/kept.h"
#include "reader/report/layout/columns.h"
#include "reader/report/text/details.h"
#include "reader/report/text/remarks.h"

enum { TIME_WIDTH = 10, MAX_PLACE_WIDTH = 26, WIDE = 110, BRANCH_WIDTH = 2 };

struct waterfall {
  struct hitrace__terminal *terminal;
  const struct hitrace__thread_keys *places;
  const struct hitrace__chain *chain;
  int key_width, place_width, name_width, bar_width;
  int room;           /* for the name and the bar together */
  uint32_t max_depth; /* deeper rows are indented no further */
  /* By depth, for the row and those above it: whether a sibling follows. */
  bool *goes_on;
  const struct hitrace__row *row;
  bool is_line_begun;
};

static int larger(int a, int b) { return a > b ? a : b; }
static int smaller(int a, int b) { return a < b ? a : b; }

static const char *place_of(const struct waterfall *waterfall,
                            const struct hitrace__row *row) {
  const struct hitrace__thread *thread = hitrace__row_thread(row);
  const bool is_wide = waterfall->terminal->width >= WIDE;
  return hitrace__phrase(waterfall->terminal, "%-*s%s%s", waterfall->key_width,
                         hitrace__thread_key(waterfall->places, thread),
                         is_wide ? " " : "",
                         is_wide ? thread->process->label : "");
}

static int indent_of(const struct waterfall *waterfall, uint32_t depth) {
  return BRANCH_WIDTH * (int)(depth <= waterfall->max_depth
                                  ? depth
                                  : waterfall->max_depth + 1);
}

static void measure(struct waterfall *waterfall) {
  const struct hitrace__row *rows = waterfall->chain->rows;
  const size_t count = waterfall->chain->row_count;
  waterfall->key_width = (int)strlen("ON");
  for (size_t at = 0; at < count; at++) {
    const char *key =
        hitrace__thread_key(waterfall->places, hitrace__row_thread(&rows[at]));
    waterfall->key_width = larger(waterfall->key_width, (int)strlen(key));
  }
  for (size_t at = 0; at < count; at++) {
    const int width = hitrace__width_of(place_of(waterfall, &rows[at]));
    waterfall->place_width =
        larger(waterfall->place_width, smaller(width, MAX_PLACE_WIDTH));
  }
  waterfall->room = waterfall->terminal->width - TIME_WIDTH -
                    waterfall->place_width - 2 * HITRACE__GAP;
  const int most = waterfall->room * 62 / 100;
  waterfall->max_depth = (uint32_t)most * 2 / 7;
  int needed = (int)strlen("SLICE");
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__slice *slice = hitrace__row_event(&rows[at])->slice;
    if (slice == NULL) continue;
    needed = larger(needed, indent_of(waterfall, rows[at].depth) +
                                hitrace__width_of(hitrace__slice_title(
                                    waterfall->terminal, slice)));
  }
  waterfall->name_width = smaller(most, needed);
  waterfall->bar_width = waterfall->room - waterfall->name_width - HITRACE__GAP;
}

/* What goes before the text on the row's first line, or on a later one. */
static const char *branch_of(const struct waterfall *waterfall, bool is_first) {
  const struct hitrace__row *row = waterfall->row;
  struct hitrace__output raw = {0};
  for (uint32_t depth = 1; depth <= row->depth && depth <= waterfall->max_depth;
       depth++) {
    const bool forks = is_first && depth == row->depth;
    const bool goes_on = waterfall->goes_on[depth];
    hitrace__put(&raw,
                 forks ? (goes_on ? "├ " : "└ ") : (goes_on ? "│ " : "  "));
  }
  if (!is_first) {
    hitrace__put(&raw, row->has_children ? "│ " : "  ");
  } else if (row->depth > waterfall->max_depth) {
    hitrace__put(&raw, "… ");
  }
  return hitrace__shown_output(waterfall->terminal, &raw);
}

static void draw_lead(const struct waterfall *waterfall, bool is_critical,
                      const char *time, const char *place, bool is_first) {
  struct hitrace__terminal *terminal = waterfall->terminal;
  hitrace__paint(terminal, HITRACE__CYAN, is_critical ? "*" : " ");
  hitrace__paint_right(terminal, HITRACE__PLAIN, time, TIME_WIDTH - 1);
  hitrace__skip_columns(terminal, HITRACE__GAP);
  hitrace__paint_left(terminal, HITRACE__DIM, place, waterfall->place_width);
  hitrace__skip_columns(terminal, HITRACE__GAP);
  hitrace__paint(terminal, HITRACE__DIM, branch_of(waterfall, is_first));
}

static int cell_of(const struct waterfall *waterfall, int64_t time_ns) {
  const struct hitrace__summary *summary = waterfall->chain->summary;
  const uint64_t whole = hitrace__summary_ns(summary);
  const uint64_t part = hitrace__elapsed(summary->first_ns, time_ns);
  if (part >= whole) return whole != 0 ? waterfall->bar_width : 0;
  return (int)((double)waterfall->bar_width * (double)part / (double)whole +
               0.5);
}

static void draw_cells(struct hitrace__terminal *terminal,
                       enum hitrace__style style, const char *glyph,
                       int count) {
  struct hitrace__output raw = {0};
  while (count-- > 0) hitrace__put(&raw, glyph);
  hitrace__paint(terminal, style, hitrace__shown_output(terminal, &raw));
}

static void draw_bar(const struct waterfall *waterfall) {
  struct hitrace__terminal *terminal = waterfall->terminal;
  const struct hitrace__row *row = waterfall->row;
  int cell =
      smaller(waterfall->bar_width - 1, cell_of(waterfall, row->start_ns));
  const int end = larger(cell + 1, cell_of(waterfall, row->end_ns));
  hitrace__skip_columns(terminal, HITRACE__GAP + cell);
  for (uint32_t at = 0; at < row->step_count; at++) {
    const struct hitrace__step *step =
        &waterfall->chain->path[row->first_step + at];
    const int from = larger(cell, cell_of(waterfall, step->from_ns));
    const int to = smaller(end, cell_of(waterfall, step->to_ns));
    if (to <= from) continue;
    const bool is_held_up = hitrace__is_held_up(step);
    draw_cells(terminal, HITRACE__DIM, "░", from - cell);
    draw_cells(terminal, is_held_up ? HITRACE__YELLOW : HITRACE__CYAN,
               is_held_up ? "▒" : "█", to - from);
    cell = to;
  }
  draw_cells(terminal, HITRACE__DIM, "░", end - cell);
}

static void draw_remark(void *context, enum hitrace__style style,
                        const char *text) {
  struct waterfall *waterfall = context;
  const int width =
      waterfall->room - hitrace__width_of(branch_of(waterfall, false));
  while (text != NULL) {
    if (!waterfall->is_line_begun) draw_lead(waterfall, false, "", "", false);
    waterfall->is_line_begun = false;
    text = hitrace__wrap_line(waterfall->terminal, style, text, width);
  }
}

static void draw_row(struct waterfall *waterfall,
                     const struct hitrace__row *row) {
  struct hitrace__terminal *terminal = waterfall->terminal;
  const struct hitrace__slice *slice = hitrace__row_event(row)->slice;
  waterfall->row = row;
  if (row->depth <= waterfall->max_depth)
    waterfall->goes_on[row->depth] = !row->is_last;
  waterfall->is_line_begun = slice == NULL;
  if (slice == NULL) {
    const uint64_t ns =
        hitrace__elapsed(waterfall->chain->summary->first_ns, row->start_ns);
    draw_lead(waterfall, false,
              hitrace__phrase(terminal, "@%s", hitrace__duration(ns).text),
              place_of(waterfall, row), true);
    return;
  }
  const struct hitrace__words time =
      hitrace__duration(hitrace__elapsed(row->start_ns, row->end_ns));
  draw_lead(waterfall, row->is_critical,
            slice->outcome == HITRACE__OUTCOME_END_LOST ? "?" : time.text,
            place_of(waterfall, row), true);
  const enum hitrace__style style =
      row->is_critical ? HITRACE__BOLD : HITRACE__PLAIN;
  hitrace__paint_left(terminal, slice->failed ? HITRACE__RED : style,
                      hitrace__slice_title(terminal, slice),
                      waterfall->name_width - indent_of(waterfall, row->depth));
  draw_bar(waterfall);
  hitrace__end_line(terminal);
}

static void draw_titles(const struct waterfall *waterfall) {
  struct hitrace__terminal *terminal = waterfall->terminal;
  const uint64_t ns = hitrace__summary_ns(waterfall->chain->summary);
  hitrace__end_line(terminal);
  hitrace__paint(terminal, HITRACE__DIM,
                 hitrace__phrase(terminal, "%*s  %-*s  %-*s  0", TIME_WIDTH,
                                 "TIME", waterfall->place_width, "ON",
                                 waterfall->name_width, "SLICE"));
  hitrace__paint_right(terminal, HITRACE__DIM, hitrace__duration(ns).text,
                       waterfall->bar_width - 1);
  hitrace__end_line(terminal);
}

void hitrace__draw_waterfall(const struct hitrace__thread_keys *places,
                             const struct hitrace__chain *chain, bool whole) {
  struct hitrace__terminal *terminal = places->terminal;
  struct waterfall waterfall = {
      .terminal = terminal, .places = places, .chain = chain};
  struct hitrace__remarks remarks = {.terminal = terminal,
                                     .whole = whole,
                                     .origin_ns = chain->summary->first_ns,
                                     .draw = draw_remark,
                                     .context = &waterfall};
  measure(&waterfall);
  waterfall.goes_on = calloc(waterfall.max_depth + 1, sizeof(bool));
  terminal->out.failed |= waterfall.goes_on == NULL;
  draw_titles(&waterfall);
  for (size_t at = 0; at < chain->row_count && waterfall.goes_on != NULL;
       at++) {
    draw_row(&waterfall, &chain->rows[at]);
    hitrace__remark_on(&remarks, hitrace__row_event(&chain->rows[at]));
  }
  free(waterfall.goes_on);
}
