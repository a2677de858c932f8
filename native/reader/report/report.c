#include "reader/report/report.h"

#include <stdlib.h>

#include "reader/report/report_chains.h"
#include "reader/report/report_totals.h"

enum { URGENCY_SHIFT = 62 };

/* How much of an open slice its children have covered. */
struct cover {
  uint64_t ns;
  int64_t since_ns;
  uint32_t open_children;
  bool has_unfinished_child;
};

struct report {
  int64_t origin_ns, last_ns;
  struct hitrace__map covers; /* by slice id */
  /* By thread index: the id of the slice that it began last. */
  struct hitrace__array latest;
  struct hitrace__totals totals;
  struct hitrace__chains chains;
  struct hitrace__ranking unfinished;
  uint64_t events, lost_ends;
};

/* Returns `id`, or 0 if that slice is not open. */
static uint64_t start_covering(struct report *report, uint64_t id,
                               int64_t now_ns) {
  struct cover *cover = id != 0 ? hitrace__map_get(&report->covers, id, 0) : 0;
  if (cover == NULL) return 0;
  if (cover->open_children++ == 0) cover->since_ns = now_ns;
  return id;
}

static void stop_covering(struct report *report, uint64_t id, int64_t now_ns) {
  struct cover *cover = id != 0 ? hitrace__map_get(&report->covers, id, 0) : 0;
  if (cover != NULL && cover->open_children != 0 &&
      --cover->open_children == 0) {
    cover->ns += hitrace__elapsed(cover->since_ns, now_ns);
  }
}

static uint64_t *latest_of(struct report *report,
                           const struct hitrace__thread *thread) {
  while (report->latest.count <= thread->index) {
    if (!hitrace__array_push(&report->latest, sizeof(uint64_t))) return NULL;
  }
  return (uint64_t *)report->latest.items + thread->index;
}

/* A slice takes time from its parent, and from the sync slice around it even
 * if that is of another chain. Its `user` words remember the two. */
static bool open_slice(struct report *report, struct hitrace__slice *slice) {
  const struct hitrace__event *begin = &slice->begin;
  slice->user[0].number =
      start_covering(report, begin->parent_id, begin->time_ns);
  if (slice->enclosing != NULL && slice->enclosing->id != begin->parent_id) {
    slice->user[1].number =
        start_covering(report, slice->enclosing->id, begin->time_ns);
  }
  uint64_t *latest = latest_of(report, begin->thread);
  if (latest == NULL) return false;
  *latest = slice->id;
  return hitrace__map_put(&report->covers, slice->id, 0) != NULL;
}

/* Returns the slice's self time. */
static uint64_t uncover(struct report *report,
                        const struct hitrace__slice *slice) {
  stop_covering(report, slice->user[0].number, slice->end_ns);
  stop_covering(report, slice->user[1].number, slice->end_ns);
  const uint64_t ns = hitrace__elapsed(slice->begin.time_ns, slice->end_ns);
  const struct cover *cover = hitrace__map_get(&report->covers, slice->id, 0);
  if (cover == NULL) return ns;
  uint64_t covered = cover->ns;
  if (cover->open_children != 0) {
    covered += hitrace__elapsed(cover->since_ns, slice->end_ns);
  }
  hitrace__map_remove(&report->covers, slice->id, 0);
  return covered < ns ? ns - covered : 0;
}

/* Behind a stuck thread, any number of older requests can be waiting. So what
 * a thread began last comes first, then what is on a stack, then what waits for
 * no other slice. */
static uint64_t urgency_of(struct report *report,
                           const struct hitrace__slice *slice) {
  const uint64_t *latest = latest_of(report, slice->begin.thread);
  if (latest != NULL && *latest == slice->id) return 3;
  if (!slice->async) return 2;
  const struct cover *cover = hitrace__map_get(&report->covers, slice->id, 0);
  return cover == NULL ||
         (cover->open_children == 0 && !cover->has_unfinished_child);
}

static void list_unfinished(struct report *report,
                            const struct hitrace__slice *slice) {
  const struct hitrace__event *begin = &slice->begin;
  struct cover *parent = hitrace__map_get(&report->covers, begin->parent_id, 0);
  if (parent != NULL) parent->has_unfinished_child = true;
  const uint64_t urgency = urgency_of(report, slice);
  const uint64_t age_ns = hitrace__elapsed(begin->time_ns, slice->end_ns);
  struct hitrace__output *row = hitrace__ranking_offer(
      &report->unfinished, urgency << URGENCY_SHIFT | age_ns);
  if (row == NULL) return;
  hitrace__json_name(row, "name", slice->name);
  hitrace__json_text(row, "path", hitrace__request_path(slice));
  if (begin->id.valid) {
    hitrace__json_hex(row, "chainId", begin->id.chain, HITRACE__CHAIN_DIGITS);
  }
  hitrace__json_thread(row, begin->thread);
  hitrace__json_count(row, "startNs",
                      hitrace__elapsed(report->origin_ns, begin->time_ns));
  hitrace__json_count(row, "ageNs", age_ns);
  hitrace__json_name(row, "outcome",
                     hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  hitrace__json_name(
      row, "processState",
      hitrace__text_of(hitrace__source_state_name(begin->source->state)));
}

static struct hitrace__self_time close_slice(
    struct report *report, const struct hitrace__slice *slice) {
  const bool is_lost = slice->outcome == HITRACE__OUTCOME_END_LOST;
  const bool has_ended = slice->outcome == HITRACE__OUTCOME_ENDED;
  if (!is_lost && !has_ended) list_unfinished(report, slice);
  struct hitrace__self_time self = {.ns = uncover(report, slice)};
  if (has_ended) {
    self.name = hitrace__total_slice(&report->totals, slice, self.ns);
  } else if (is_lost) {
    report->lost_ends++;
    self.ns = 0;
  }
  return self;
}

static void take_event(void *state, const struct hitrace__event *event,
                       struct hitrace__output *out) {
  struct report *report = state;
  struct hitrace__self_time self = {0};
  report->events += event->type != HITRACE__READ_NO_END;
  if (event->time_ns > report->last_ns) report->last_ns = event->time_ns;
  if (hitrace__closes_slice(event)) {
    self = close_slice(report, event->slice);
  } else if (event->slice != NULL) {
    out->failed |= !open_slice(report, event->slice);
  } else if (event->type == HITRACE__READ_COUNTER) {
    hitrace__total_counter(&report->totals, event);
    return;
  } else if (!hitrace__is_message(event)) {
    return;
  }
  hitrace__chains_take(&report->chains, event, self);
}

static void start(void *state, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  struct report *report = state;
  (void)out;
  report->origin_ns = hitrace__reader_overview(reader).started_ns;
  report->last_ns = report->origin_ns;
  hitrace__map_init(&report->covers, sizeof(struct cover));
  hitrace__totals_init(&report->totals);
  hitrace__chains_init(&report->chains, report->origin_ns);
}

static void finish(void *state, struct hitrace__output *out) {
  struct report *report = state;
  hitrace__put_char(out, '{');
  hitrace__json_count(out, "durationNs",
                      hitrace__elapsed(report->origin_ns, report->last_ns));
  hitrace__json_count(out, "events", report->events);
  hitrace__json_count(out, "lostEnds", report->lost_ends);
  hitrace__put_totals(out, &report->totals);
  hitrace__put_chains(out, &report->chains);
  hitrace__put_ranking(out, "unfinished", &report->unfinished);
  hitrace__put_char(out, '}');
}

static void release(void *state) {
  struct report *report = state;
  hitrace__map_free(&report->covers);
  free(report->latest.items);
  hitrace__totals_free(&report->totals);
  hitrace__chains_free(&report->chains);
  hitrace__ranking_free(&report->unfinished);
}

const struct hitrace__format hitrace__report_format = {
    sizeof(struct report), start, take_event, finish, release,
};
