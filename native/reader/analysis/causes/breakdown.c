#include "reader/analysis/causes/breakdown.h"

#include <stdlib.h>

enum {
  MAX_DISTINCT_CAUSES = 20000,
  MAX_CELLS = 390000,
  OTHER = 0, /* the index of the cause that stands for those with no room */
  ROUTE_SHIFT = 32,
};

struct cell {
  uint32_t route, bucket, cause;
  uint64_t ns;
};

static struct hitrace__key key_of(const struct hitrace__cause *cause) {
  const uint64_t hash = cause->name != NULL ? cause->name->hash : 0;
  return (struct hitrace__key){hash + cause->kind, cause->site};
}

static uint32_t number_of(struct hitrace__breakdown *breakdown,
                          const struct hitrace__cause *cause) {
  const struct hitrace__key key = key_of(cause);
  uint32_t *number = hitrace__map_get(&breakdown->numbers, key.a, key.b);
  if (number != NULL) return *number;
  if (breakdown->causes.count >= MAX_DISTINCT_CAUSES) return OTHER;
  struct hitrace__cause *kept =
      hitrace__array_push(&breakdown->causes, sizeof *kept);
  if (kept != NULL)
    number = hitrace__map_put(&breakdown->numbers, key.a, key.b);
  breakdown->labels.failed |= number == NULL;
  if (number == NULL) return OTHER;
  *kept = (struct hitrace__cause){.kind = cause->kind,
                                  .name = hitrace__label_hold(cause->name),
                                  .stack = cause->stack,
                                  .late = cause->late,
                                  .site = cause->site};
  return *number = (uint32_t)breakdown->causes.count - 1;
}

void hitrace__breakdown_init(struct hitrace__breakdown *breakdown) {
  memset(breakdown, 0, sizeof *breakdown);
  hitrace__map_init(&breakdown->numbers, sizeof(uint32_t));
  hitrace__map_init(&breakdown->cells, sizeof(uint64_t));
  const struct hitrace__cause other = hitrace__other_causes(&breakdown->labels);
  number_of(breakdown, &other);
  hitrace__label_drop(other.name);
}

void hitrace__breakdown_free(struct hitrace__breakdown *breakdown) {
  hitrace__causes_clear(&breakdown->causes);
  free(breakdown->causes.items);
  free(breakdown->sorted.items);
  hitrace__map_free(&breakdown->numbers);
  hitrace__map_free(&breakdown->cells);
  hitrace__labels_free(&breakdown->labels);
}

static void add_cell(struct hitrace__breakdown *breakdown, struct cell cell) {
  const uint64_t place = (uint64_t)cell.route << ROUTE_SHIFT | cell.bucket;
  if (breakdown->cells.count >= MAX_CELLS &&
      hitrace__map_get(&breakdown->cells, place, cell.cause) == NULL) {
    cell.cause = OTHER;
  }
  uint64_t *ns = hitrace__map_put(&breakdown->cells, place, cell.cause);
  breakdown->labels.failed |= ns == NULL;
  if (ns != NULL) *ns += cell.ns;
}

/* Moves the cells into `sorted`, as yet in no order. */
static void list_cells(struct hitrace__breakdown *breakdown) {
  size_t cursor = 0;
  struct hitrace__key key;
  const uint64_t *ns = NULL;
  while ((ns = hitrace__map_next(&breakdown->cells, &cursor, &key)) != NULL) {
    struct cell *cell = hitrace__array_push(&breakdown->sorted, sizeof *cell);
    breakdown->labels.failed |= cell == NULL;
    if (cell == NULL) break;
    *cell = (struct cell){(uint32_t)(key.a >> ROUTE_SHIFT), (uint32_t)key.a,
                          (uint32_t)key.b, *ns};
  }
  hitrace__map_clear(&breakdown->cells);
}

static void coarsen(struct hitrace__breakdown *breakdown) {
  list_cells(breakdown);
  breakdown->coarseness++;
  struct cell *cell = breakdown->sorted.items;
  for (; breakdown->sorted.count != 0; breakdown->sorted.count--, cell++) {
    cell->bucket /= 2;
    add_cell(breakdown, *cell);
  }
}

void hitrace__breakdown_add(struct hitrace__breakdown *breakdown,
                            uint32_t route, uint64_t duration_ns,
                            const struct hitrace__cause *cause) {
  if (breakdown->cells.count >= MAX_CELLS &&
      breakdown->coarseness < HITRACE__OCTAVE_BITS) {
    coarsen(breakdown);
  }
  const unsigned bucket =
      hitrace__bucket_of(duration_ns) >> breakdown->coarseness;
  add_cell(breakdown, (struct cell){route, bucket, number_of(breakdown, cause),
                                    cause->ns});
}

static int by_route(const void *left, const void *right) {
  const struct cell *a = left;
  const struct cell *b = right;
  if (a->route != b->route) return a->route < b->route ? -1 : 1;
  return (a->cause > b->cause) - (a->cause < b->cause);
}

void hitrace__breakdown_finish(struct hitrace__breakdown *breakdown) {
  list_cells(breakdown);
  hitrace__map_free(&breakdown->cells);
  if (breakdown->sorted.count == 0) return;
  qsort(breakdown->sorted.items, breakdown->sorted.count, sizeof(struct cell),
        by_route);
}

/* For each bucket: what its time adds to the mean of the band. */
static void weigh(const struct hitrace__band *band, double *weights) {
  const unsigned coarseness = band->breakdown->coarseness;
  const unsigned width = 1U << coarseness;
  uint64_t rank = 0;
  for (unsigned first = 0; first < HITRACE__BUCKETS; first += width) {
    const uint64_t start = rank;
    for (unsigned at = first; at < first + width; at++) {
      rank += hitrace__bucket_count(band->durations, at);
    }
    const uint64_t from = start > band->from_rank ? start : band->from_rank;
    const uint64_t to = rank < band->to_rank ? rank : band->to_rank;
    weights[first >> coarseness] =
        to <= from ? 0
                   : (double)(to - from) / (double)(rank - start) /
                         (double)(band->to_rank - band->from_rank);
  }
}

static size_t first_cell_of(const struct hitrace__band *band) {
  const struct cell *cells = band->breakdown->sorted.items;
  size_t low = 0;
  for (size_t high = band->breakdown->sorted.count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (cells[middle].route < band->route) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* Adds the band's mean for each cause to `changes`, a map of them. */
static bool add_means(const struct hitrace__band *band, bool is_to,
                      struct hitrace__map *changes,
                      struct hitrace__chain_group *group) {
  double weights[HITRACE__BUCKETS] = {0};
  weigh(band, weights);
  *group = (struct hitrace__chain_group){band->to_rank - band->from_rank, 0};
  const struct hitrace__cause *causes = band->breakdown->causes.items;
  const struct cell *cells = band->breakdown->sorted.items;
  const size_t count = band->breakdown->sorted.count;
  size_t at = first_cell_of(band);
  while (at < count && cells[at].route == band->route) {
    const struct cell *first = &cells[at];
    double mean = 0.5; /* so that the cast rounds it */
    for (; at < count && by_route(first, &cells[at]) == 0; at++) {
      mean += weights[cells[at].bucket] * (double)cells[at].ns;
    }
    /* A damaged file can have any duration. */
    const uint64_t ns = mean < 0x1p62 ? (uint64_t)mean : 1ULL << 62;
    if (ns == 0) continue;
    const struct hitrace__key key = key_of(&causes[first->cause]);
    struct hitrace__cause_change *change =
        hitrace__map_put(changes, key.a, key.b);
    if (change == NULL) return false;
    change->cause = &causes[first->cause];
    *(is_to ? &change->to_ns : &change->from_ns) = ns;
    change->delta_ns = (int64_t)change->to_ns - (int64_t)change->from_ns;
    group->mean_ns += ns;
  }
  return true;
}

static int largest_growth_first(const void *left, const void *right) {
  const struct hitrace__cause_change *a = left;
  const struct hitrace__cause_change *b = right;
  if (a->delta_ns != b->delta_ns) return a->delta_ns < b->delta_ns ? 1 : -1;
  return (a->to_ns < b->to_ns) - (a->to_ns > b->to_ns);
}

bool hitrace__compare_bands(const struct hitrace__band *from,
                            const struct hitrace__band *to,
                            struct hitrace__comparison *comparison) {
  *comparison = (struct hitrace__comparison){0};
  struct hitrace__map changes;
  hitrace__map_init(&changes, sizeof *comparison->causes);
  if (add_means(from, false, &changes, &comparison->typical) &&
      add_means(to, true, &changes, &comparison->slow)) {
    comparison->causes = calloc(changes.count + 1, sizeof *comparison->causes);
  }
  if (comparison->causes != NULL) {
    size_t cursor = 0;
    const struct hitrace__cause_change *change = NULL;
    while ((change = hitrace__map_next(&changes, &cursor, NULL)) != NULL) {
      comparison->causes[comparison->cause_count++] = *change;
    }
    qsort(comparison->causes, comparison->cause_count, sizeof *change,
          largest_growth_first);
  }
  hitrace__map_free(&changes);
  return comparison->causes != NULL;
}
