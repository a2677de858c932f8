#include "reader/analysis/causes/tree.h"

#include <stdlib.h>

#include "reader/base/map.h"

/* Enough for every row, and for the gaps between them. */
enum { MAX_STEPS = 8 * HITRACE__TREE_ROWS };

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void hitrace__tree_free(struct hitrace__tree *tree) {
  free(tree->rows.items);
  free(tree->steps.items);
  free(tree->critical.items);
}

static void *append(struct hitrace__tree *tree, struct hitrace__array *array,
                    const void *item, size_t size) {
  void *copy = hitrace__array_push(array, size);
  tree->failed |= copy == NULL;
  return copy != NULL ? memcpy(copy, item, size) : NULL;
}

struct hitrace__row *hitrace__tree_add(struct hitrace__tree *tree,
                                       const struct hitrace__row *row,
                                       bool is_urgent) {
  if (row->order <= HITRACE__TREE_ROWS ||
      (is_urgent && ++tree->urgent <= HITRACE__URGENT_TREE_ROWS)) {
    return append(tree, &tree->rows, row, sizeof *row);
  }
  tree->omitted++;
  return NULL;
}

void hitrace__tree_add_step(struct hitrace__tree *tree,
                            const struct hitrace__step *step) {
  if (tree->steps.count < MAX_STEPS) {
    append(tree, &tree->steps, step, sizeof *step);
  }
}

void hitrace__tree_mark(struct hitrace__tree *tree, uint64_t slice_id) {
  if (tree->critical.count < MAX_STEPS) {
    append(tree, &tree->critical, &slice_id, sizeof slice_id);
  }
}

static int by_start(const void *left, const void *right) {
  const struct hitrace__row *a = left;
  const struct hitrace__row *b = right;
  return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                    : COMPARE(a->order, b->order);
}

static int by_slice(const void *left, const void *right) {
  const struct hitrace__step *a = left;
  const struct hitrace__step *b = right;
  return a->slice_id != b->slice_id ? COMPARE(a->slice_id, b->slice_id)
                                    : COMPARE(a->from_ns, b->from_ns);
}

static struct hitrace__row *row_of(const struct hitrace__map *by_id,
                                   uint64_t id) {
  struct hitrace__row **row = hitrace__map_get(by_id, id, 0);
  return row != NULL ? *row : NULL;
}

static void attach_path(struct hitrace__tree *tree,
                        const struct hitrace__map *by_id) {
  const uint64_t *critical = tree->critical.items;
  for (size_t at = 0; at < tree->critical.count; at++) {
    struct hitrace__row *row = row_of(by_id, critical[at]);
    if (row != NULL) row->is_critical = true;
  }
  struct hitrace__step *steps = tree->steps.items;
  if (steps == NULL) return;
  qsort(steps, tree->steps.count, sizeof *steps, by_slice);
  for (uint32_t at = 0; at < tree->steps.count; at++) {
    struct hitrace__row *row = row_of(by_id, steps[at].slice_id);
    if (row != NULL && row->step_count++ == 0) row->first_step = at;
  }
}

/* Indexes into the rows in order of their starts, plus 1. */
struct links {
  uint32_t first_child, next_sibling;
  uint32_t placed; /* an index into the arranged rows, plus 1 */
};

struct arrangement {
  const struct hitrace__row *from;
  struct links *links;
  struct hitrace__row *to;
  uint32_t count;
};

static void place(struct arrangement *all, uint32_t at, uint32_t parent) {
  struct hitrace__row *row = &all->to[all->count];
  *row = all->from[at];
  row->parent = parent;
  all->links[at].placed = ++all->count;
  if (parent == HITRACE__NO_ROW) return;
  row->depth = all->to[parent].depth + 1;
  all->to[parent].has_children = true;
}

/* Does not recurse, as a chain can be deep. */
static void place_subtree(struct arrangement *all, uint32_t root) {
  place(all, root, HITRACE__NO_ROW);
  for (uint32_t at = root;;) {
    struct links *links = &all->links[at];
    if (links->first_child == 0) {
      if (at == root) return;
      at = all->from[at].parent;
      continue;
    }
    const uint32_t child = links->first_child - 1;
    links->first_child = all->links[child].next_sibling;
    if (all->links[child].placed != 0) continue;
    place(all, child, links->placed - 1);
    all->to[all->count - 1].is_last = links->first_child == 0;
    at = child;
  }
}

static void order_depth_first(struct hitrace__tree *tree,
                              const struct hitrace__map *by_id) {
  struct hitrace__row *rows = tree->rows.items;
  const uint32_t count = (uint32_t)tree->rows.count;
  struct arrangement all = {rows, calloc(count, sizeof *all.links),
                            calloc(count, sizeof *rows), 0};
  tree->failed |= all.links == NULL || all.to == NULL;
  for (uint32_t at = count; at-- > 0 && !tree->failed;) {
    const struct hitrace__row *parent = row_of(by_id, rows[at].parent_id);
    rows[at].parent = parent ? (uint32_t)(parent - rows) : HITRACE__NO_ROW;
    if (parent == NULL) continue;
    all.links[at].next_sibling = all.links[rows[at].parent].first_child;
    all.links[rows[at].parent].first_child = at + 1;
  }
  /* Only the cycles of a damaged file leave anything for the second round. */
  for (int round = 0; round < 2 && !tree->failed; round++) {
    for (uint32_t at = 0; at < count; at++) {
      const bool is_root = round == 1 || rows[at].parent == HITRACE__NO_ROW;
      if (is_root && all.links[at].placed == 0) place_subtree(&all, at);
    }
  }
  free(rows);
  free(all.links);
  tree->rows = (struct hitrace__array){all.to, all.count, all.count};
}

void hitrace__tree_arrange(struct hitrace__tree *tree) {
  struct hitrace__row *rows = tree->rows.items;
  if (tree->rows.count == 0) return;
  qsort(rows, tree->rows.count, sizeof *rows, by_start);
  struct hitrace__map by_id;
  hitrace__map_init(&by_id, sizeof(struct hitrace__row *));
  for (size_t at = 0; at < tree->rows.count; at++) {
    if (rows[at].id == 0) continue;
    struct hitrace__row **entry = hitrace__map_put(&by_id, rows[at].id, 0);
    tree->failed |= entry == NULL;
    if (entry != NULL) *entry = &rows[at];
  }
  attach_path(tree, &by_id);
  order_depth_first(tree, &by_id);
  hitrace__map_free(&by_id);
}
