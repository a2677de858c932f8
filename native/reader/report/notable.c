#include "reader/report/notable.h"

#include <stdlib.h>

#include "reader/report/kept.h"

void hitrace__notable_init(struct hitrace__notable *notable) {
  *notable = (struct hitrace__notable){0};
  for (int at = 0; at < HITRACE__MERIT_COUNT; at++) notable->by[at].drop = free;
}

bool hitrace__notable_is_whole(const struct hitrace__notable *notable) {
  for (int at = 0; at < HITRACE__MERIT_COUNT; at++) {
    if (notable->by[at].failed) return false;
  }
  return true;
}

void hitrace__notable_free(struct hitrace__notable *notable) {
  for (int at = 0; at < HITRACE__MERIT_COUNT; at++) {
    hitrace__ranking_free(&notable->by[at]);
  }
}

static inline void offer(struct hitrace__ranking *ranking, uint64_t rank,
                         const struct hitrace__event *end) {
  if (hitrace__ranking_wants(ranking, rank)) {
    hitrace__ranking_add(ranking, rank, hitrace__keep(end));
  }
}

static void take_failure(struct hitrace__notable *notable,
                         const struct hitrace__event *end, bool is_root) {
  struct hitrace__ranking *latest = &notable->by[HITRACE__LATEST_FAILURES];
  const uint64_t rank = ++notable->failures;
  if (!is_root) {
    offer(latest, rank, end);
    return;
  }
  offer(&notable->by[HITRACE__LATEST_FAILED_ROOTS], rank, end);
  for (size_t at = 0; at < latest->count; at++) {
    const struct hitrace__event *inner = latest->rows[at].item;
    if (inner->slice->begin.id.chain == end->slice->begin.id.chain) {
      offer(&notable->by[HITRACE__LATEST_FATAL_FAILURES], rank, inner);
    }
  }
}

void hitrace__notable_take(struct hitrace__notable *notable,
                           const struct hitrace__event *end, uint64_t self_ns) {
  const struct hitrace__slice *slice = end->slice;
  if (!slice->begin.id.valid) return;
  const bool is_root = slice->begin.parent_id == 0 || slice->remote_parent;
  offer(&notable->by[HITRACE__MOST_SELF_TIME], self_ns, end);
  if (is_root) {
    offer(&notable->by[HITRACE__LONGEST_ROOTS],
          hitrace__elapsed(slice->begin.time_ns, hitrace__open_until(slice)),
          end);
  }
  if (slice->failed) take_failure(notable, end, is_root);
}

static const struct hitrace__slice *slice_at(
    const struct hitrace__ranking *ranking, size_t at) {
  return ((const struct hitrace__event *)ranking->rows[at].item)->slice;
}

const struct hitrace__slice *hitrace__notable_slice(
    const struct hitrace__notable *notable, uint64_t chain, uint64_t slice_id) {
  for (int merit = 0; merit < HITRACE__MERIT_COUNT; merit++) {
    for (size_t at = 0; at < notable->by[merit].count; at++) {
      const struct hitrace__slice *slice = slice_at(&notable->by[merit], at);
      if (slice->id == slice_id && slice->begin.id.chain == chain) return slice;
    }
  }
  return NULL;
}

const struct hitrace__slice *hitrace__heaviest_slice(
    const struct hitrace__notable *notable, uint64_t chain) {
  const struct hitrace__ranking *ranking =
      &notable->by[HITRACE__MOST_SELF_TIME];
  for (size_t at = 0; at < ranking->count; at++) {
    if (slice_at(ranking, at)->begin.id.chain == chain)
      return slice_at(ranking, at);
  }
  return NULL;
}
