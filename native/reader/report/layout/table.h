/* A table that fits the terminal. Add its cells row by row, and draw it. */
#ifndef HITRACE_READER_TABLE_H
#define HITRACE_READER_TABLE_H

#include "reader/report/layout/terminal.h"

enum hitrace__column_trait {
  HITRACE__NUMBER = 1,   /* goes to the right */
  HITRACE__PROSE = 2,    /* only this is ever cut */
  HITRACE__OPTIONAL = 4, /* left out, last first, if the table is too wide */
};

enum { HITRACE__MAX_COLUMNS = 12 };

/* One in which every cell is empty is left out. */
struct hitrace__column {
  const char *title;
  unsigned traits;
  enum hitrace__style style;
};

struct hitrace__table {
  struct hitrace__terminal *terminal;
  /* Up to the first with no title. If all are "", no titles are drawn. */
  struct hitrace__column columns[HITRACE__MAX_COLUMNS];
  struct hitrace__array cells;
};

/* Copies and escapes `text`. */
void hitrace__cell(struct hitrace__table *table, const char *text);
/* The same in a style other than its column's. */
void hitrace__styled_cell(struct hitrace__table *table,
                          enum hitrace__style style, const char *text);
/* A dim line under the row just completed. It can be empty, and then is none.
 */
void hitrace__row_note(struct hitrace__table *table, const char *text);

/* Also frees it. */
void hitrace__draw_table(struct hitrace__table *table);

/* A heading such as "Slowest chains  10 of 48, slowest first". */
void hitrace__list_heading(struct hitrace__terminal *terminal,
                           const char *title, uint64_t shown, uint64_t count,
                           const char *order);

#endif
