#include "reader/analysis/causes/loops.h"

#include <stdlib.h>

enum { MAX_DELAYS = 390000, UNSETTLED_STALLS = 4, PROCESS_SHIFT = 32 };

void hitrace__loops_init(struct hitrace__loops *loops,
                         struct hitrace__labels *labels,
                         struct hitrace__stacks *stacks) {
  *loops = (struct hitrace__loops){.labels = labels, .stacks = stacks};
  hitrace__map_init(&loops->loops, sizeof(struct hitrace__loop *));
  hitrace__map_init(&loops->delays, sizeof(struct hitrace__delay));
}

static struct hitrace__loop *next_loop(const struct hitrace__loops *loops,
                                       size_t *cursor) {
  struct hitrace__loop **loop = hitrace__map_next(&loops->loops, cursor, NULL);
  return loop != NULL ? *loop : NULL;
}

void hitrace__loops_free(struct hitrace__loops *loops) {
  hitrace__loops_forget(loops, INT64_MAX);
  struct hitrace__loop *loop = NULL;
  for (size_t cursor = 0; (loop = next_loop(loops, &cursor)) != NULL;) {
    free(loop);
  }
  hitrace__map_free(&loops->loops);
  hitrace__map_free(&loops->delays);
}

static struct hitrace__loop *loop_for(struct hitrace__loops *loops,
                                      struct hitrace__key key) {
  struct hitrace__loop **known = hitrace__map_get(&loops->loops, key.a, key.b);
  if (known != NULL) return *known;
  struct hitrace__loop *loop = calloc(1, sizeof *loop);
  known = loop != NULL ? hitrace__map_put(&loops->loops, key.a, key.b) : NULL;
  if (known == NULL) {
    free(loop);
    return NULL;
  }
  loop->key = key;
  return *known = loop;
}

static struct hitrace__period *last_of(const struct hitrace__array *periods) {
  struct hitrace__period *first = periods->items;
  return periods->count != 0 ? first + periods->count - 1 : NULL;
}

/* Its slice is called "GC: KIND". */
static struct hitrace__text kind_of_pause(struct hitrace__text name) {
  const size_t prefix = strlen("GC: ");
  return name.size > prefix && memcmp(name.data, "GC: ", prefix) == 0
             ? hitrace__text_at(name.data + prefix, name.size - prefix)
             : name;
}

/* Two threads write a loop's stalls, so the last few can come in any order.
 * Returns the place for one that starts then, without the record it replaces.
 */
static size_t place_of_stall(struct hitrace__array *stalls, int64_t start_ns) {
  struct hitrace__period *list = stalls->items;
  size_t at = stalls->count;
  while (at > 0 && stalls->count - at < UNSETTLED_STALLS &&
         list[at - 1].start_ns >= start_ns) {
    at--;
  }
  if (at < stalls->count && list[at].start_ns == start_ns) {
    memmove(list + at, list + at + 1, (--stalls->count - at) * sizeof *list);
  }
  return at;
}

/* Returns NULL for a stall that is withdrawn, and when out of memory. */
static struct hitrace__period *insert(struct hitrace__loops *loops,
                                      struct hitrace__array *periods,
                                      const struct hitrace__watched *watched) {
  loops->period_count -= periods->count;
  const size_t at = watched->kind == HITRACE__WATCHED_STALL
                        ? place_of_stall(periods, watched->start_ns)
                        : periods->count;
  const size_t later = periods->count - at;
  const bool grew =
      !watched->excused &&
      hitrace__array_push(periods, sizeof(struct hitrace__period));
  loops->period_count += periods->count;
  loops->labels->failed |= !grew && !watched->excused;
  if (!grew) return NULL;
  struct hitrace__period *period =
      (struct hitrace__period *)periods->items + at;
  memmove(period + 1, period, later * sizeof *period);
  if (at > 0) period[-1].ongoing = false;
  return period;
}

struct hitrace__loop *hitrace__loops_take(
    struct hitrace__loops *loops, const struct hitrace__event *event,
    const struct hitrace__watched *watched) {
  struct hitrace__loop *loop = loop_for(
      loops,
      (struct hitrace__key){event->thread->process->index, watched->tid});
  loops->labels->failed |= loop == NULL;
  if (loop == NULL) return NULL;
  struct hitrace__array *periods = &loop->periods[watched->kind];
  struct hitrace__period *period = insert(loops, periods, watched);
  if (period == NULL) return NULL;
  const bool is_stall = watched->kind == HITRACE__WATCHED_STALL;
  *period = (struct hitrace__period){
      .start_ns = watched->start_ns,
      .end_ns = watched->end_ns,
      .chain = watched->chain,
      .away_ns = watched->away_ns,
      .late = watched->late,
      .ongoing = watched->ongoing && period == last_of(periods)};
  if (watched->kind == HITRACE__WATCHED_GC) {
    period->name =
        hitrace__label_of(loops->labels, kind_of_pause(watched->name));
  } else if (is_stall || watched->kind == HITRACE__WATCHED_SAMPLE) {
    period->stack = hitrace__stack_of(loops->stacks, event);
  }
  return loop;
}

struct hitrace__periods hitrace__periods_after(const struct hitrace__loop *loop,
                                               enum hitrace__watched_kind kind,
                                               int64_t time_ns) {
  struct hitrace__period *periods = loop->periods[kind].items;
  const size_t count = loop->periods[kind].count;
  if (count == 0) return (struct hitrace__periods){0};
  size_t low = 0;
  for (size_t high = count; low < high;) {
    const size_t middle = low + (high - low) / 2;
    if (periods[middle].end_ns <= time_ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return (struct hitrace__periods){periods + low, periods + count};
}

int64_t hitrace__caught_up_ns(const struct hitrace__loop *loop,
                              const struct hitrace__period *stall) {
  /* A stall's edges are known only roughly, so search from its middle. */
  const struct hitrace__periods later =
      hitrace__periods_after(loop, HITRACE__WATCHED_CAUGHT_UP,
                             stall->start_ns / 2 + stall->end_ns / 2);
  return later.next != later.end ? later.next->end_ns : INT64_MAX;
}

const struct hitrace__period *hitrace__pending_stall(
    const struct hitrace__loop *loop) {
  const struct hitrace__period *stall =
      loop != NULL ? last_of(&loop->periods[HITRACE__WATCHED_STALL]) : NULL;
  return stall && hitrace__caught_up_ns(loop, stall) == INT64_MAX ? stall
                                                                  : NULL;
}

void hitrace__add_delay(struct hitrace__loops *loops,
                        const struct hitrace__loop *loop,
                        const struct hitrace__period *stall,
                        struct hitrace__delay delay) {
  const uint64_t where = loop->key.a << PROCESS_SHIFT | loop->key.b;
  const uint64_t when = (uint64_t)stall->start_ns;
  struct hitrace__delay *sum = hitrace__map_get(&loops->delays, where, when);
  if (sum == NULL && loops->delays.count < MAX_DELAYS) {
    sum = hitrace__map_put(&loops->delays, where, when);
    loops->labels->failed |= sum == NULL;
  }
  if (sum == NULL) return;
  sum->chains += delay.chains;
  sum->ns += delay.ns;
}

struct hitrace__delay hitrace__delay_of(const struct hitrace__loops *loops,
                                        const struct hitrace__process *process,
                                        uint32_t tid, int64_t start_ns) {
  const struct hitrace__delay *delay = hitrace__map_get(
      &loops->delays, (uint64_t)process->index << PROCESS_SHIFT | tid,
      (uint64_t)start_ns);
  return delay != NULL ? *delay : (struct hitrace__delay){0};
}

int64_t hitrace__loops_midpoint(const struct hitrace__loops *loops) {
  /* The mean of each list's median, by the list's length. */
  double mean = 0;
  const struct hitrace__loop *loop = NULL;
  for (size_t cursor = 0; (loop = next_loop(loops, &cursor)) != NULL;) {
    for (int kind = 0; kind < HITRACE__PERIOD_KINDS; kind++) {
      const struct hitrace__period *periods = loop->periods[kind].items;
      const size_t count = loop->periods[kind].count;
      if (count == 0) continue;
      const int64_t median_ns = periods[count / 2].end_ns;
      mean += (double)median_ns * (double)count / (double)loops->period_count;
    }
  }
  return mean > -0x1p62 && mean < 0x1p62 ? (int64_t)mean + 1 : INT64_MAX;
}

void hitrace__loops_forget(struct hitrace__loops *loops, int64_t until_ns) {
  struct hitrace__loop *loop = NULL;
  for (size_t cursor = 0; (loop = next_loop(loops, &cursor)) != NULL;) {
    for (int kind = 0; kind < HITRACE__PERIOD_KINDS; kind++) {
      struct hitrace__array *list = &loop->periods[kind];
      struct hitrace__period *periods = list->items;
      size_t old = 0;
      for (; old < list->count && periods[old].end_ns <= until_ns; old++) {
        if (kind == HITRACE__WATCHED_GC) hitrace__label_drop(periods[old].name);
      }
      list->count -= old;
      loops->period_count -= old;
      if (old != 0)
        memmove(periods, periods + old, list->count * sizeof *periods);
      hitrace__array_shrink(list, sizeof *periods);
    }
  }
}
