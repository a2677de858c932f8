#include "reader/view/cells.h"

#include <stdlib.h>

/* How far the columns can reach back before the first chain's end. */
static const uint64_t LEAST_LEAD_NS = UINT64_C(10000000000);
enum { LEAD_PARTS = 4 };

struct cell {
  int32_t route, level, count, failed;
  uint8_t column;
};

void hitrace__cells_init(struct hitrace__cells *cells,
                         struct hitrace__sheet *sheet) {
  *cells = (struct hitrace__cells){.sheet = sheet,
                                   .first_start_ns = INT64_MAX,
                                   .first_end_ns = INT64_MAX,
                                   .last_end_ns = INT64_MIN};
  hitrace__map_init(&cells->numbers, sizeof(int32_t));
}

void hitrace__cells_free(struct hitrace__cells *cells) {
  free(cells->list.items);
  hitrace__map_free(&cells->numbers);
}

void hitrace__cells_survey(struct hitrace__cells *cells,
                           const struct hitrace__summary *summary) {
  if (summary->first_ns < cells->first_start_ns)
    cells->first_start_ns = summary->first_ns;
  if (summary->last_ns < cells->first_end_ns)
    cells->first_end_ns = summary->last_ns;
  if (summary->last_ns > cells->last_end_ns)
    cells->last_end_ns = summary->last_ns;
}

/* A ring or --from leaves the last minutes of what can be days, and with them
 * any chain that was open all along. Such a chain goes in the first column. */
void hitrace__cells_size(struct hitrace__cells *cells) {
  const bool has_chains = cells->first_start_ns <= cells->last_end_ns;
  cells->from_ns = has_chains ? cells->first_start_ns : cells->sheet->origin_ns;
  uint64_t lead =
      hitrace__elapsed(cells->first_end_ns, cells->last_end_ns) / LEAD_PARTS;
  if (lead < LEAST_LEAD_NS) lead = LEAST_LEAD_NS;
  if (has_chains &&
      hitrace__elapsed(cells->from_ns, cells->first_end_ns) > lead) {
    cells->from_ns = cells->first_end_ns - (int64_t)lead;
  }
  cells->column_ns = hitrace__elapsed(cells->from_ns, cells->last_end_ns) /
                         HITRACE__CELL_COLUMNS +
                     1;
}

static int32_t level_of(uint64_t ns) {
  static const double EIGHTH_ROOT_OF_TWO = 1.0905077326652577;
  _Static_assert(HITRACE__LEVELS_PER_OCTAVE == 8, "the root above");
  const int octave = 63 - __builtin_clzll(ns | 1);
  int32_t level = octave * HITRACE__LEVELS_PER_OCTAVE;
  double next = (double)(UINT64_C(1) << octave) * EIGHTH_ROOT_OF_TWO;
  for (; next <= (double)ns; level++) next *= EIGHTH_ROOT_OF_TWO;
  return level;
}

void hitrace__cells_add(struct hitrace__cells *cells, uint32_t route,
                        const struct hitrace__summary *summary) {
  const int32_t level = level_of(hitrace__summary_ns(summary));
  /* A live recording can have grown since the columns were sized. */
  uint64_t column =
      hitrace__elapsed(cells->from_ns, summary->first_ns) / cells->column_ns;
  if (column >= HITRACE__CELL_COLUMNS) column = HITRACE__CELL_COLUMNS - 1;
  const struct hitrace__key key = {route, (uint64_t)level << 8 | column};
  struct cell *cell = hitrace__sheet_item(cells->sheet, &cells->numbers, key,
                                          &cells->list, sizeof *cell);
  if (cell == NULL || cell->count == INT32_MAX) return;
  cell->route = (int32_t)route;
  cell->level = level;
  cell->column = (uint8_t)column;
  cell->count++;
  cell->failed += summary->status == HITRACE__STATUS_FAILED;
}

static int by_route(const void *left, const void *right) {
  const struct cell *a = left;
  const struct cell *b = right;
  if (a->route != b->route) return a->route - b->route;
  return a->level != b->level ? a->level - b->level : a->column - b->column;
}

void hitrace__put_cells(struct hitrace__cells *cells) {
  static const struct hitrace__column columns[] = {
      HITRACE__COLUMN("cells.route", struct cell, route),
      HITRACE__STEPS("cells.level", struct cell, level),
      HITRACE__STEPS("cells.column", struct cell, column),
      HITRACE__COLUMN("cells.count", struct cell, count),
      HITRACE__COLUMN("cells.failed", struct cell, failed),
      {0},
  };
  if (cells->list.count != 0) {
    qsort(cells->list.items, cells->list.count, sizeof(struct cell), by_route);
  }
  hitrace__put_columns(cells->sheet, &cells->list, columns);
}
