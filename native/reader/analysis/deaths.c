#include "reader/analysis/deaths.h"

#include <stdlib.h>

#include "reader/analysis/death/verdict.h"
#include "reader/model/watch.h"

void hitrace__deaths_init(struct hitrace__deaths *deaths,
                          struct hitrace__stacks *stacks) {
  *deaths = (struct hitrace__deaths){.stacks = stacks};
}

void hitrace__deaths_free(struct hitrace__deaths *deaths) {
  struct hitrace__evidence **files = deaths->evidence.items;
  for (size_t at = 0; at < deaths->evidence.count; at++) {
    if (files[at] != NULL) hitrace__evidence_free(files[at]);
    free(files[at]);
  }
  free((void *)files);
  free(deaths->list.items);
  hitrace__deaths_init(deaths, deaths->stacks);
}

static struct hitrace__evidence *evidence_of(
    struct hitrace__deaths *deaths, const struct hitrace__source *source) {
  while (deaths->evidence.count <= source->index) {
    if (hitrace__array_push(&deaths->evidence, sizeof(void *)) == NULL) {
      deaths->failed = true;
      return NULL;
    }
  }
  struct hitrace__evidence **evidence =
      (struct hitrace__evidence **)deaths->evidence.items + source->index;
  if (*evidence == NULL) {
    *evidence = malloc(sizeof **evidence);
    deaths->failed |= *evidence == NULL;
    if (*evidence != NULL) hitrace__evidence_init(*evidence);
  }
  return *evidence;
}

void hitrace__deaths_take(struct hitrace__deaths *deaths,
                          const struct hitrace__event *event) {
  struct hitrace__evidence *evidence = evidence_of(deaths, event->source);
  if (evidence != NULL &&
      !hitrace__evidence_take(evidence, deaths->stacks, event)) {
    deaths->failed = true;
  }
}

/* How surely the culprit's code was running inside it. 0 if it was not. */
static uint64_t closeness(const struct hitrace__unfinished *open,
                          const struct hitrace__witness *culprit) {
  enum { SAME_SPAN = 1, PARENT, ON_THREAD };
  if (!open->is_async) {
    return open->tid == culprit->tid ? (uint64_t)ON_THREAD + open->depth : 0;
  }
  /* A marker only shares its span with the code around it. */
  if (!open->owns_span) return 0;
  if (open->slice.id == culprit->parent_id) return PARENT;
  return open->chain != 0 && open->span == culprit->span ? SAME_SPAN : 0;
}

static void find_failed_slices(const struct hitrace__evidence *evidence,
                               struct hitrace__stacks *stacks,
                               struct hitrace__death *death) {
  if (death->error.size == 0 || evidence->failed.chain != death->chain ||
      evidence->failed.error_hash != hitrace__text_hash(death->error)) {
    return;
  }
  death->slice = evidence->failed.first;
  death->slice.name = hitrace__stacks_keep(stacks, death->slice.name);
  if (death->chain == 0 ||
      (death->request.id != 0 &&
       death->request.start_ns <= evidence->failed.last.start_ns)) {
    return;
  }
  death->request = evidence->failed.last;
  death->request.name = hitrace__stacks_keep(stacks, death->request.name);
}

static void find_slices(struct hitrace__deaths *deaths,
                        const struct hitrace__evidence *evidence,
                        const struct hitrace__witness *culprit,
                        struct hitrace__death *death) {
  const struct hitrace__unfinished *open = evidence->unfinished.items;
  struct hitrace__map others;
  hitrace__map_init(&others, sizeof(char));
  uint64_t closest = 0;
  for (size_t at = 0; at < evidence->unfinished.count; at++) {
    if (open[at].chain != culprit->chain) {
      deaths->failed |= open[at].chain != 0 &&
                        hitrace__map_put(&others, open[at].chain, 0) == NULL;
      continue;
    }
    if (open[at].chain != 0 &&
        (death->request.id == 0 ||
         open[at].slice.start_ns < death->request.start_ns)) {
      death->request = open[at].slice;
    }
    const uint64_t rank = culprit->tid != 0 ? closeness(&open[at], culprit) : 0;
    if (rank > closest) {
      closest = rank;
      death->slice = open[at].slice;
    }
  }
  death->waiting = others.count;
  hitrace__map_free(&others);
  find_failed_slices(evidence, deaths->stacks, death);
  if (death->slice.id == 0) death->slice = death->request;

  const struct hitrace__thread **thread =
      hitrace__map_get(&evidence->threads, culprit->tid, 0);
  if (thread != NULL) {
    death->thread_name =
        hitrace__stacks_keep(deaths->stacks, hitrace__text_of((*thread)->name));
  }
}

static int by_time(const void *left, const void *right) {
  const struct hitrace__death *a = left;
  const struct hitrace__death *b = right;
  if (a->time_ns != b->time_ns) return a->time_ns < b->time_ns ? -1 : 1;
  return a->source->index < b->source->index ? -1 : 1;
}

void hitrace__deaths_finish(struct hitrace__deaths *deaths,
                            const struct hitrace__reader *reader) {
  const size_t count = hitrace__reader_overview(reader).source_count;
  deaths->list.count = 0;
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__source *source = hitrace__reader_source(reader, at);
    struct hitrace__evidence *evidence = evidence_of(deaths, source);
    struct hitrace__death death;
    struct hitrace__witness culprit;
    if (evidence == NULL ||
        !hitrace__judge(evidence, deaths->stacks, source, &death, &culprit)) {
      continue;
    }
    find_slices(deaths, evidence, &culprit, &death);
    struct hitrace__death *kept =
        hitrace__array_push(&deaths->list, sizeof *kept);
    deaths->failed |= kept == NULL;
    if (kept != NULL) *kept = death;
  }
  if (deaths->list.count == 0) return;
  qsort(deaths->list.items, deaths->list.count, sizeof(struct hitrace__death),
        by_time);
}

const struct hitrace__death *hitrace__death_by(
    struct hitrace__deaths *deaths, const struct hitrace__event *no_end) {
  const struct hitrace__slice *slice = no_end->slice;
  struct hitrace__evidence *evidence = evidence_of(deaths, no_end->source);
  struct hitrace__witness culprit;
  if (slice->outcome != HITRACE__OUTCOME_UNFINISHED || hitrace__is_gc(slice) ||
      evidence == NULL ||
      !hitrace__judge(evidence, deaths->stacks, no_end->source, &deaths->latest,
                      &culprit) ||
      culprit.tid == 0 || culprit.chain != slice->begin.id.chain) {
    return NULL;
  }
  const struct hitrace__unfinished open = hitrace__unfinished_of(slice);
  const bool is_request = culprit.chain != 0 &&
                          (slice->begin.parent_id == 0 || slice->remote_parent);
  return is_request || closeness(&open, &culprit) != 0 ? &deaths->latest : NULL;
}
