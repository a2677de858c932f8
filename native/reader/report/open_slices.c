#include "reader/report/open_slices.h"

#include <stdlib.h>

#include "reader/report/kept.h"

enum { URGENCY_SHIFT = 61, CULPRIT_URGENCY = 4 };

/* How much of an open slice its children have covered. */
struct cover {
  uint64_t ns;
  int64_t since_ns;
  uint32_t open_children;
  bool has_unfinished_child;
};

void hitrace__open_slices_init(struct hitrace__open_slices *open) {
  *open = (struct hitrace__open_slices){.unfinished.drop = free};
  hitrace__map_init(&open->covers, sizeof(struct cover));
}

void hitrace__open_slices_free(struct hitrace__open_slices *open) {
  hitrace__map_free(&open->covers);
  free(open->latest.items);
  hitrace__ranking_free(&open->unfinished);
}

/* Returns `id`, or 0 if that slice is not open. */
static uint64_t start_covering(struct hitrace__open_slices *open, uint64_t id,
                               int64_t now_ns) {
  struct cover *cover = id != 0 ? hitrace__map_get(&open->covers, id, 0) : 0;
  if (cover == NULL) return 0;
  if (cover->open_children++ == 0) cover->since_ns = now_ns;
  return id;
}

static void stop_covering(struct hitrace__open_slices *open, uint64_t id,
                          int64_t now_ns) {
  struct cover *cover = id != 0 ? hitrace__map_get(&open->covers, id, 0) : 0;
  if (cover != NULL && cover->open_children != 0 &&
      --cover->open_children == 0) {
    cover->ns += hitrace__elapsed(cover->since_ns, now_ns);
  }
}

static uint64_t *latest_of(struct hitrace__open_slices *open,
                           const struct hitrace__thread *thread) {
  while (open->latest.count <= thread->index) {
    if (!hitrace__array_push(&open->latest, sizeof(uint64_t))) return NULL;
  }
  return (uint64_t *)open->latest.items + thread->index;
}

/* A slice takes time from its parent, and from the sync slice around it even
 * if that is of another chain. Its `user` words remember the two. */
void hitrace__open_slices_add(struct hitrace__open_slices *open,
                              struct hitrace__slice *slice) {
  const struct hitrace__event *begin = &slice->begin;
  slice->user[0].number =
      start_covering(open, begin->parent_id, begin->time_ns);
  if (slice->enclosing != NULL && slice->enclosing->id != begin->parent_id) {
    slice->user[1].number =
        start_covering(open, slice->enclosing->id, begin->time_ns);
  }
  uint64_t *latest = latest_of(open, begin->thread);
  if (latest != NULL) *latest = slice->id;
  open->failed |=
      latest == NULL || !hitrace__map_put(&open->covers, slice->id, 0);
}

/* Returns the slice's self time. */
static uint64_t uncover(struct hitrace__open_slices *open,
                        const struct hitrace__slice *slice) {
  stop_covering(open, slice->user[0].number, slice->end_ns);
  stop_covering(open, slice->user[1].number, slice->end_ns);
  const uint64_t ns = hitrace__elapsed(slice->begin.time_ns, slice->end_ns);
  const struct cover *cover = hitrace__map_get(&open->covers, slice->id, 0);
  if (cover == NULL) return ns;
  uint64_t covered = cover->ns;
  if (cover->open_children != 0) {
    covered += hitrace__elapsed(cover->since_ns, slice->end_ns);
  }
  hitrace__map_remove(&open->covers, slice->id, 0);
  return covered < ns ? ns - covered : 0;
}

/* Behind a stuck thread, any number of older requests can be waiting. So what
 * a thread began last comes first, then what is on a stack, then what waits for
 * no other slice. */
static uint64_t urgency_of(struct hitrace__open_slices *open,
                           const struct hitrace__slice *slice) {
  const uint64_t *latest = latest_of(open, slice->begin.thread);
  if (latest != NULL && *latest == slice->id) return 3;
  if (!slice->async) return 2;
  const struct cover *cover = hitrace__map_get(&open->covers, slice->id, 0);
  return cover == NULL ||
         (cover->open_children == 0 && !cover->has_unfinished_child);
}

static void list_unfinished(struct hitrace__open_slices *open,
                            const struct hitrace__event *end, bool is_culprit) {
  const struct hitrace__slice *slice = end->slice;
  struct cover *parent =
      hitrace__map_get(&open->covers, slice->begin.parent_id, 0);
  if (parent != NULL) parent->has_unfinished_child = true;
  /* Of those that caused a death the innermost comes first, and of the others
   * the oldest. */
  const uint64_t most = (UINT64_C(1) << URGENCY_SHIFT) - 1;
  const uint64_t age_ns =
      hitrace__elapsed(slice->begin.time_ns, slice->end_ns) & most;
  const uint64_t rank =
      is_culprit ? (uint64_t)CULPRIT_URGENCY << URGENCY_SHIFT | (most - age_ns)
                 : urgency_of(open, slice) << URGENCY_SHIFT | age_ns;
  if (!hitrace__ranking_wants(&open->unfinished, rank)) return;
  hitrace__ranking_add(&open->unfinished, rank, hitrace__keep(end));
  open->failed |= open->unfinished.failed;
}

uint64_t hitrace__open_slices_close(struct hitrace__open_slices *open,
                                    const struct hitrace__event *end,
                                    bool is_culprit) {
  const struct hitrace__slice *slice = end->slice;
  const bool is_lost = slice->outcome == HITRACE__OUTCOME_END_LOST;
  if (!is_lost && slice->outcome != HITRACE__OUTCOME_ENDED) {
    list_unfinished(open, end, is_culprit);
  }
  open->lost_ends += is_lost;
  open->crossed_ends += slice->crossed;
  const uint64_t self_ns = uncover(open, slice);
  return is_lost ? 0 : self_ns;
}

const struct hitrace__slice *hitrace__unfinished_slice(
    const struct hitrace__open_slices *open, uint64_t slice_id) {
  for (size_t at = 0; at < open->unfinished.count; at++) {
    const struct hitrace__event *end = open->unfinished.rows[at].item;
    if (end->slice->id == slice_id) return end->slice;
  }
  return NULL;
}
