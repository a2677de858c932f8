/* Counts every chain, kept on the page or not, for the plots of its route: by
 * the column of time in which it began, and by the level of its duration. */
#ifndef HITRACE_READER_VIEW_CELLS_H
#define HITRACE_READER_VIEW_CELLS_H

#include "reader/analysis/summary.h"
#include "reader/view/columns.h"

enum { HITRACE__CELL_COLUMNS = 96, HITRACE__LEVELS_PER_OCTAVE = 8 };

struct hitrace__cells {
  struct hitrace__sheet *sheet;
  int64_t first_start_ns, first_end_ns,
      last_end_ns; /* of the surveyed chains */
  int64_t from_ns; /* where the first column begins */
  uint64_t column_ns;
  struct hitrace__array list;
  struct hitrace__map numbers;
};

void hitrace__cells_init(struct hitrace__cells *cells,
                         struct hitrace__sheet *sheet);
void hitrace__cells_free(struct hitrace__cells *cells);
/* Survey every chain, size the columns, and then add every chain. */
void hitrace__cells_survey(struct hitrace__cells *cells,
                           const struct hitrace__summary *summary);
void hitrace__cells_size(struct hitrace__cells *cells);
void hitrace__cells_add(struct hitrace__cells *cells, uint32_t route,
                        const struct hitrace__summary *summary);
/* Those of one route come together. */
void hitrace__put_cells(struct hitrace__cells *cells);

#endif
