#include "reader/analysis/causes/critical_path.h"

#include <stdlib.h>

enum {
  /* Up to this many slices, a search is quicker than a map. */
  FEW = 24,
  /* A call that is cancelled this soon after another ends lost a race to it. */
  RACE_NS = 5000000,
};

#define NONE UINT32_MAX

/* One for each node, and a last one for the chain, whose children are roots. */
struct family {
  int64_t reach_ns; /* when the last slice under it ends, or it does */
  uint32_t parent, first_child, next_sibling;
};

/* A child, as lasting until its reach, or only until its own end. */
struct candidate {
  int64_t until_ns;
  uint32_t index;
};

struct visit {
  int64_t from_ns, until_ns;
  uint32_t index;
};

struct walk {
  struct hitrace__walker *memory;
  const struct hitrace__node *nodes;
  uint32_t count;
  struct family *family;
  const struct hitrace__path_visitor *visitor;
};

void hitrace__walker_free(struct hitrace__walker *walker) {
  free(walker->family.items);
  free(walker->order.items);
  free(walker->candidates.items);
  free(walker->pending.items);
}

static uint32_t search_parent(const struct walk *walk, uint32_t child) {
  const uint64_t id = walk->nodes[child].parent_id;
  for (uint32_t at = 0; id != 0 && at < walk->count; at++) {
    if (walk->nodes[at].id == id) return at;
  }
  return walk->count;
}

static bool look_up_parents(const struct walk *walk) {
  struct hitrace__map by_id;
  hitrace__map_init(&by_id, sizeof(uint32_t));
  bool ok = true;
  for (uint32_t at = 0; at < walk->count && ok; at++) {
    uint32_t *index = hitrace__map_put(&by_id, walk->nodes[at].id, 0);
    ok = index != NULL;
    if (ok) *index = at;
  }
  for (uint32_t at = 0; at < walk->count; at++) {
    const uint32_t *index =
        hitrace__map_get(&by_id, walk->nodes[at].parent_id, 0);
    walk->family[at].parent = index != NULL ? *index : walk->count;
  }
  hitrace__map_free(&by_id);
  return ok;
}

/* The cycles of a damaged file hang from no root, and so are left out. */
static bool relate(const struct walk *walk) {
  struct family *family = walk->family;
  for (uint32_t at = 0; at < walk->count; at++) {
    family[at] = (struct family){walk->nodes[at].end_ns, NONE, NONE, NONE};
    if (walk->count <= FEW) family[at].parent = search_parent(walk, at);
  }
  family[walk->count] = (struct family){0, NONE, NONE, NONE};
  if (walk->count > FEW && !look_up_parents(walk)) return false;
  for (uint32_t at = 0; at < walk->count; at++) {
    family[at].next_sibling = family[family[at].parent].first_child;
    family[family[at].parent].first_child = at;
  }

  uint32_t *order = walk->memory->order.items;
  uint32_t count = 0;
  order[count++] = walk->count;
  for (uint32_t next = 0; next < count; next++) {
    uint32_t child = family[order[next]].first_child;
    for (; child != NONE; child = family[child].next_sibling) {
      order[count++] = child;
    }
  }
  while (--count > 0) {
    const struct family *child = &family[order[count]];
    struct family *parent = &family[child->parent];
    if (child->reach_ns > parent->reach_ns) parent->reach_ns = child->reach_ns;
  }
  return true;
}

static int latest_first(const void *left, const void *right) {
  const struct candidate *a = left;
  const struct candidate *b = right;
  if (a->until_ns != b->until_ns) return a->until_ns < b->until_ns ? 1 : -1;
  return (a->index > b->index) - (a->index < b->index);
}

static size_t list_candidates(const struct walk *walk, uint32_t parent) {
  struct candidate *list = walk->memory->candidates.items;
  size_t count = 0;
  uint32_t child = walk->family[parent].first_child;
  for (; child != NONE; child = walk->family[child].next_sibling) {
    const int64_t reach_ns = walk->family[child].reach_ns;
    const int64_t end_ns = walk->nodes[child].end_ns;
    list[count++] = (struct candidate){reach_ns, child};
    if (end_ns < reach_ns) list[count++] = (struct candidate){end_ns, child};
  }
  for (size_t at = 1; at < count; at++) {
    if (latest_first(&list[at - 1], &list[at]) <= 0) continue;
    qsort(list, count, sizeof *list, latest_first);
    break;
  }
  return count;
}

static bool lost_a_race(const struct walk *walk, const struct candidate *child,
                        const struct candidate *end) {
  const struct hitrace__node *loser = &walk->nodes[child->index];
  if (!loser->is_cancelled) return false;
  for (const struct candidate *other = child + 1;
       other < end && other < child + FEW; other++) {
    const struct hitrace__node *winner = &walk->nodes[other->index];
    if (!winner->is_cancelled && winner->end_ns > loser->start_ns &&
        hitrace__elapsed(winner->end_ns, loser->end_ns) <= RACE_NS) {
      return true;
    }
  }
  return false;
}

/* The time from `from_ns` to `to_ns` was in no child of `node`. The part after
 * the node's own end was in no slice at all. */
static void report_gap(const struct walk *walk,
                       const struct hitrace__node *node, int64_t from_ns,
                       int64_t to_ns, const struct hitrace__node *next) {
  if (from_ns >= to_ns) return;
  const struct hitrace__path_visitor *visitor = walk->visitor;
  if (next != NULL && next->start_ns != to_ns) next = NULL;
  struct hitrace__stretch stretch = {from_ns, to_ns, node, next,
                                     next != NULL ? next->thread : NULL};
  if (node == NULL || node->end_ns < to_ns) {
    stretch.node = NULL;
    if (node != NULL && node->end_ns > from_ns) stretch.from_ns = node->end_ns;
    visitor->stretch(visitor->context, &stretch);
    if (node == NULL || stretch.from_ns == from_ns) return;
    stretch = (struct hitrace__stretch){from_ns, node->end_ns, node, 0, 0};
  }
  if (stretch.next == NULL && node->has_end && node->end_ns == stretch.to_ns) {
    stretch.resumed_on = node->thread;
  }
  visitor->stretch(visitor->context, &stretch);
}

static void walk_children(const struct walk *walk, struct visit visit) {
  const struct hitrace__node *node =
      visit.index < walk->count ? &walk->nodes[visit.index] : NULL;
  if (node != NULL) walk->visitor->enter(walk->visitor->context, node);
  struct hitrace__array *pending = &walk->memory->pending;
  const struct candidate *child = walk->memory->candidates.items;
  const struct candidate *end = child + list_candidates(walk, visit.index);
  const struct hitrace__node *next = NULL;
  int64_t cursor = visit.until_ns;
  for (; child < end; child++) {
    const struct hitrace__node *slice = &walk->nodes[child->index];
    const int64_t start =
        slice->start_ns > visit.from_ns ? slice->start_ns : visit.from_ns;
    const int64_t until = child->until_ns < cursor ? child->until_ns : cursor;
    /* One that mostly ran beside a later child was not what that waited for. */
    if (until <= start ||
        hitrace__elapsed(start, until) <
            hitrace__elapsed(until, child->until_ns) ||
        lost_a_race(walk, child, end)) {
      continue;
    }
    report_gap(walk, node, until, cursor, next);
    ((struct visit *)pending->items)[pending->count++] =
        (struct visit){start, until, child->index};
    cursor = start;
    next = slice;
  }
  report_gap(walk, node, visit.from_ns, cursor, next);
}

bool hitrace__walk_path(struct hitrace__walker *walker,
                        const struct hitrace__node *nodes, uint32_t count,
                        int64_t from_ns, int64_t to_ns,
                        const struct hitrace__path_visitor *visitor) {
  const size_t room = (size_t)count + 1;
  if (!hitrace__array_reserve(&walker->family, sizeof(struct family), room) ||
      !hitrace__array_reserve(&walker->order, sizeof(uint32_t), room) ||
      !hitrace__array_reserve(&walker->pending, sizeof(struct visit), room) ||
      !hitrace__array_reserve(&walker->candidates, sizeof(struct candidate),
                              2 * room)) {
    return false;
  }
  const struct walk walk = {walker, nodes, count, walker->family.items,
                            visitor};
  if (!relate(&walk)) return false;
  walk_children(&walk, (struct visit){from_ns, to_ns, count});
  const struct visit *pending = walker->pending.items;
  while (walker->pending.count != 0) {
    walk_children(&walk, pending[--walker->pending.count]);
  }
  return true;
}
