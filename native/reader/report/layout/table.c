#include "reader/report/layout/table.h"

#include <stdlib.h>

#include "reader/report/layout/columns.h"

enum { MIN_PROSE_WIDTH = 18, NOTE_INDENT = 3 * HITRACE__GAP };

struct cell {
  const char *text;
  enum hitrace__style style;
  const char *note; /* in the last cell of a row */
};

/* A width of 0 leaves the column out. */
struct layout {
  size_t count;
  int widths[HITRACE__MAX_COLUMNS];
};

static size_t column_count(const struct hitrace__table *table) {
  size_t count = 1;
  while (count < HITRACE__MAX_COLUMNS && table->columns[count].title) count++;
  return count;
}

void hitrace__styled_cell(struct hitrace__table *table,
                          enum hitrace__style style, const char *text) {
  struct cell *cell = hitrace__array_push(&table->cells, sizeof *cell);
  table->terminal->out.failed |= cell == NULL;
  if (cell == NULL) return;
  cell->text = hitrace__shown(table->terminal, hitrace__text_of(text));
  cell->style = style;
}

void hitrace__cell(struct hitrace__table *table, const char *text) {
  const size_t column = table->cells.count % column_count(table);
  hitrace__styled_cell(table, table->columns[column].style, text);
}

void hitrace__row_note(struct hitrace__table *table, const char *text) {
  if (table->cells.count == 0 || *text == '\0') return;
  struct cell *cells = table->cells.items;
  cells[table->cells.count - 1].note =
      hitrace__shown(table->terminal, hitrace__text_of(text));
}

static struct layout measure(const struct hitrace__table *table) {
  struct layout layout = {.count = column_count(table)};
  const struct cell *cells = table->cells.items;
  for (size_t at = 0; at < table->cells.count; at++) {
    int *widest = &layout.widths[at % layout.count];
    const int width = hitrace__width_of(cells[at].text);
    if (width > *widest) *widest = width;
  }
  for (size_t at = 0; at < layout.count; at++) {
    const int title = hitrace__width_of(table->columns[at].title);
    if (layout.widths[at] != 0 && layout.widths[at] < title) {
      layout.widths[at] = title;
    }
  }
  return layout;
}

/* How much too wide it would be with its prose cut to `prose_width`. */
static int excess(const struct hitrace__table *table,
                  const struct layout *layout, int prose_width) {
  int sum = -table->terminal->width;
  for (size_t at = 0; at < layout->count; at++) {
    int width = layout->widths[at];
    if ((table->columns[at].traits & HITRACE__PROSE) && width > prose_width) {
      width = prose_width;
    }
    if (width != 0) sum += HITRACE__GAP + width;
  }
  return sum;
}

static void narrow(const struct hitrace__table *table, struct layout *layout) {
  for (size_t at = layout->count; at-- > 0;) {
    if ((table->columns[at].traits & HITRACE__OPTIONAL) &&
        excess(table, layout, MIN_PROSE_WIDTH) > 0) {
      layout->widths[at] = 0;
    }
  }
  for (int left = excess(table, layout, INT32_MAX); left > 0; left--) {
    int *widest = NULL;
    for (size_t at = 0; at < layout->count; at++) {
      if ((table->columns[at].traits & HITRACE__PROSE) &&
          layout->widths[at] > (widest != NULL ? *widest : 1)) {
        widest = &layout->widths[at];
      }
    }
    if (widest == NULL) return;
    --*widest;
  }
}

static void draw_row(const struct hitrace__table *table,
                     const struct layout *layout, const struct cell *cells) {
  struct hitrace__terminal *terminal = table->terminal;
  for (size_t at = 0; at < layout->count; at++) {
    if (layout->widths[at] == 0) continue;
    hitrace__skip_columns(terminal, HITRACE__GAP);
    (table->columns[at].traits & HITRACE__NUMBER ? hitrace__paint_right
                                                 : hitrace__paint_left)(
        terminal, cells[at].style, cells[at].text, layout->widths[at]);
  }
  hitrace__end_line(terminal);
  const char *note = cells[layout->count - 1].note;
  if (note == NULL) return;
  hitrace__skip_columns(terminal, NOTE_INDENT);
  hitrace__paint_left(terminal, HITRACE__DIM, note,
                      terminal->width - NOTE_INDENT);
  hitrace__end_line(terminal);
}

void hitrace__draw_table(struct hitrace__table *table) {
  struct layout layout = measure(table);
  narrow(table, &layout);
  struct cell titles[HITRACE__MAX_COLUMNS];
  bool has_titles = false;
  for (size_t at = 0; at < layout.count; at++) {
    titles[at] = (struct cell){table->columns[at].title, HITRACE__DIM, NULL};
    has_titles |= *titles[at].text != '\0';
  }
  if (has_titles) draw_row(table, &layout, titles);
  struct cell *cells = table->cells.items;
  for (size_t at = 0; at + layout.count <= table->cells.count;
       at += layout.count) {
    draw_row(table, &layout, cells + at);
  }
  free(cells);
}

void hitrace__list_heading(struct hitrace__terminal *terminal,
                           const char *title, uint64_t shown, uint64_t count,
                           const char *order) {
  const char *part =
      shown < count
          ? hitrace__phrase(terminal, "%s of ", hitrace__grouped(shown).text)
          : "";
  hitrace__heading(
      terminal, title,
      hitrace__phrase(terminal, "%s%s%s%s", part, hitrace__grouped(count).text,
                      count > 1 ? ", " : "", count > 1 ? order : ""));
}
