#include "reader/analysis/stalls.h"

#include <stdlib.h>

/* A thread's latest stalls, which later records can still change: the one that
 * its callback is in, and one that the watcher has recorded meanwhile. */
struct going_on {
  struct hitrace__stall stalls[2];
};

void hitrace__stalls_init(struct hitrace__stalls *stalls,
                          struct hitrace__stacks *stacks) {
  *stalls = (struct hitrace__stalls){.stacks = stacks};
  hitrace__map_init(&stalls->going_on, sizeof(struct going_on));
}

void hitrace__stalls_free(struct hitrace__stalls *stalls) {
  free(stalls->list.items);
  free(stalls->groups.items);
  hitrace__map_free(&stalls->going_on);
  hitrace__stalls_init(stalls, stalls->stacks);
}

/* Moves it to the list, and leaves it empty. */
static void settle(struct hitrace__stalls *stalls,
                   struct hitrace__stall *stall) {
  if (stall->process == NULL) return;
  stalls->count += !stall->excused;
  if (!stall->excused &&
      (stalls->list.count < HITRACE__MAX_STALLS || stall->ongoing)) {
    struct hitrace__stall *kept =
        hitrace__array_push(&stalls->list, sizeof *kept);
    stalls->failed |= kept == NULL;
    if (kept != NULL) *kept = *stall;
  }
  *stall = (struct hitrace__stall){0};
}

void hitrace__stalls_take(struct hitrace__stalls *stalls,
                          const struct hitrace__event *event) {
  struct hitrace__watched seen;
  if (!hitrace__is_watch_event(event, HITRACE__EVENT_STALL) ||
      !hitrace__read_watch(event, &seen)) {
    return;
  }
  struct going_on *thread =
      hitrace__map_put(&stalls->going_on, event->source->index, seen.tid);
  if (thread == NULL) {
    stalls->failed = true;
    return;
  }
  struct hitrace__stall *earlier = &thread->stalls[0];
  struct hitrace__stall *later = &thread->stalls[1];
  struct hitrace__stall *stall =
      earlier->process != NULL && earlier->start_ns == seen.start_ns ? earlier
                                                                     : later;
  if (stall->process != NULL && stall->start_ns != seen.start_ns) {
    earlier->ongoing = false;
    settle(stalls, earlier);
    *earlier = *later;
  }
  *stall = (struct hitrace__stall){
      .process = event->source->process,
      .tid = seen.tid,
      .start_ns = seen.start_ns,
      .duration_ns = hitrace__elapsed(seen.start_ns, seen.end_ns),
      .away_ns = seen.away_ns,
      .gc_ns = seen.gc_ns,
      .chain = seen.chain,
      .stack = hitrace__stack_of(stalls->stacks, event),
      .ongoing = seen.ongoing,
      .late = seen.late,
      .excused = seen.excused};
  if (!seen.ongoing) settle(stalls, stall);
}

static int by_start(const void *left, const void *right) {
  const struct hitrace__stall *a = left;
  const struct hitrace__stall *b = right;
  return a->start_ns != b->start_ns ? (a->start_ns > b->start_ns) * 2 - 1
                                    : (a->tid > b->tid) - (a->tid < b->tid);
}

void hitrace__stalls_finish(struct hitrace__stalls *stalls) {
  size_t cursor = 0;
  for (struct going_on *thread;
       (thread = hitrace__map_next(&stalls->going_on, &cursor, NULL));) {
    if (thread->stalls[1].process != NULL) thread->stalls[0].ongoing = false;
    settle(stalls, &thread->stalls[0]);
    settle(stalls, &thread->stalls[1]);
  }
  if (stalls->list.count == 0) return;
  qsort(stalls->list.items, stalls->list.count, sizeof(struct hitrace__stall),
        by_start);
}

/* A function that sets off a long collection need not have caused it. */
static bool is_collection(const struct hitrace__stall *stall) {
  return stall->gc_ns > (stall->duration_ns - stall->away_ns) / 4 * 3;
}

static struct hitrace__key group_key(const struct hitrace__stall *stall) {
  if (is_collection(stall)) return (struct hitrace__key){0, 1};
  const struct hitrace__frame *culprit = hitrace__culprit(stall->stack);
  if (culprit == NULL) return (struct hitrace__key){0, 0};
  /* Nothing but their lines tells anonymous functions apart. */
  const bool is_named = culprit->function.data[0] != '(';
  return (struct hitrace__key){hitrace__text_hash(culprit->function),
                               hitrace__text_hash(culprit->place->file) +
                                   (is_named ? 0 : culprit->place->line)};
}

static int by_total(const void *left, const void *right) {
  const struct hitrace__stall_group *a = left;
  const struct hitrace__stall_group *b = right;
  return a->total_ns != b->total_ns ? (a->total_ns < b->total_ns) * 2 - 1
                                    : by_start(a->longest, b->longest);
}

void hitrace__stalls_group(struct hitrace__stalls *stalls) {
  struct hitrace__map numbers; /* from 1 */
  hitrace__map_init(&numbers, sizeof(size_t));
  stalls->groups.count = 0;
  const struct hitrace__stall *list = stalls->list.items;
  for (size_t at = 0; at < stalls->list.count; at++) {
    const struct hitrace__key key = group_key(&list[at]);
    size_t *number = hitrace__map_put(&numbers, key.a, key.b);
    struct hitrace__stall_group *group = NULL;
    if (number != NULL && *number != 0) {
      group = (struct hitrace__stall_group *)stalls->groups.items + *number - 1;
    } else if (number != NULL) {
      group = hitrace__array_push(&stalls->groups, sizeof *group);
      *number = stalls->groups.count;
    }
    if (group == NULL) {
      stalls->failed = true;
      break;
    }
    if (group->count++ == 0 ||
        list[at].duration_ns > group->longest->duration_ns) {
      group->longest = &list[at];
    }
    group->total_ns += list[at].duration_ns;
    group->away_ns += list[at].away_ns;
    group->delayed_chains += list[at].delayed_chains;
    group->delayed_ns += list[at].delayed_ns;
  }
  hitrace__map_free(&numbers);
  if (stalls->groups.count == 0) return;
  qsort(stalls->groups.items, stalls->groups.count,
        sizeof(struct hitrace__stall_group), by_total);
}

void hitrace__put_stall_culprit(struct hitrace__output *out,
                                const struct hitrace__stall *stall) {
  if (is_collection(stall)) {
    hitrace__put(out, "garbage collection");
  } else if (stall->stack == NULL) {
    hitrace__put(out, "native code (no stack)");
  } else {
    if (stall->late) hitrace__put(out, "a native call under ");
    hitrace__put_frame(out, hitrace__culprit(stall->stack));
  }
}
