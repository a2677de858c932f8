#include "reader/send/send_hold.h"

#include <stdlib.h>

#include "reader/send/sampling.h"

enum {
  MAX_HELD_BYTES = 64 << 20,
  MAX_CHAINS = 300000,
  REMEMBERED_CHAINS = 2048,
  REMEMBERED_IDS = 100000,
};

enum line {
  QUIET,   /* those with no open slice, by their latest event */
  HOLDING, /* those with spans, by the first of them */
};

struct hitrace__held_chain {
  struct {
    struct hitrace__held_chain *older, *newer;
  } in[2];
  uint64_t key;
  struct hitrace__summary summary;
  struct hitrace__match match;
  int64_t heard_ns;
  struct hitrace__span_list spans;
  bool kept;
};

void hitrace__hold_init(struct hitrace__hold *hold) {
  hitrace__map_init(&hold->kept_before, 0);
  hitrace__map_init(&hold->chains, sizeof(void *));
  hitrace__recent_init(&hold->kept_and_idle, 0, REMEMBERED_CHAINS);
  hitrace__recent_init(&hold->released_ids, 0, REMEMBERED_IDS);
}

void hitrace__hold_free(struct hitrace__hold *hold) {
  size_t cursor = 0;
  struct hitrace__held_chain **chain = NULL;
  while ((chain = hitrace__map_next(&hold->chains, &cursor, NULL)) != NULL) {
    hitrace__span_list_free(&(*chain)->spans);
    hitrace__summary_free(&(*chain)->summary);
    free(*chain);
  }
  hitrace__map_free(&hold->kept_before);
  hitrace__map_free(&hold->chains);
  hitrace__labels_free(&hold->labels);
  hitrace__recent_free(&hold->kept_and_idle);
  hitrace__recent_free(&hold->released_ids);
}

static void join(struct hitrace__hold *hold, struct hitrace__held_chain *chain,
                 enum line which) {
  struct hitrace__chain_line *line = &hold->lines[which];
  chain->in[which].older = line->newest;
  *(line->newest ? &line->newest->in[which].newer : &line->oldest) = chain;
  line->newest = chain;
}

/* Does nothing if the chain is not in that line. */
static void leave(struct hitrace__hold *hold, struct hitrace__held_chain *chain,
                  enum line which) {
  struct hitrace__chain_line *line = &hold->lines[which];
  struct hitrace__held_chain *older = chain->in[which].older;
  struct hitrace__held_chain *newer = chain->in[which].newer;
  if (older == NULL && line->oldest != chain) return;
  *(older ? &older->in[which].newer : &line->oldest) = newer;
  *(newer ? &newer->in[which].older : &line->newest) = older;
  chain->in[which].older = chain->in[which].newer = NULL;
}

static void remember(struct hitrace__hold *hold, struct hitrace__recent *set,
                     uint64_t key) {
  if (hitrace__recent_put(set, key, 0) == NULL) hold->labels.failed = true;
}

static struct hitrace__span_list take_spans(struct hitrace__hold *hold,
                                            struct hitrace__held_chain *chain) {
  const struct hitrace__span_list spans = chain->spans;
  chain->spans = (struct hitrace__span_list){0};
  hold->bytes -= spans.bytes;
  leave(hold, chain, HOLDING);
  return spans;
}

static void drop_spans(struct hitrace__hold *hold,
                       struct hitrace__held_chain *chain) {
  struct hitrace__span_list spans = take_spans(hold, chain);
  hitrace__span_list_free(&spans);
}

/* An earlier part of the chain can have been dropped, with the parent in it. */
static void pass_on(struct hitrace__hold *hold, struct hitrace__span *span) {
  if (!span->remote_parent &&
      hitrace__map_get(hold->open_slices, span->parent_id, 0) == NULL &&
      hitrace__recent_get(&hold->released_ids, span->parent_id, 0) == NULL) {
    span->parent_id = 0;
  }
  if (span->due) {
    hitrace__span_push(hold->queue, span);
  } else {
    hitrace__span_free(span);
  }
}

/* Unless the verdict `is_new`, an earlier run has released these spans too. */
static void keep(struct hitrace__hold *hold, struct hitrace__held_chain *chain,
                 bool is_new) {
  chain->kept = true;
  struct hitrace__span_list spans = take_spans(hold, chain);
  struct hitrace__span *span = spans.first;
  for (; span != NULL; span = span->next) {
    remember(hold, &hold->released_ids, span->id);
  }
  while ((span = hitrace__span_shift(&spans)) != NULL) {
    span->due |= is_new;
    pass_on(hold, span);
  }
}

static void retire_idle(struct hitrace__hold *hold) {
  struct hitrace__held_chain *chain = NULL;
  while ((chain = hold->lines[QUIET].oldest) != NULL) {
    if (hold->now_ns - chain->heard_ns <= hold->idle_ns) {
      if (hold->chains.count < MAX_CHAINS) return;
      if (chain->spans.count != 0) hold->judged_early++;
    }
    if (chain->kept) remember(hold, &hold->kept_and_idle, chain->key);
    drop_spans(hold, chain);
    leave(hold, chain, QUIET);
    hitrace__map_remove(&hold->chains, chain->key, 0);
    hitrace__summary_free(&chain->summary);
    free(chain);
  }
}

static bool is_chosen(const struct hitrace__hold *hold,
                      const struct hitrace__held_chain *chain,
                      const struct hitrace__summary *summary) {
  const struct hitrace__send_choice *choice = hold->choice;
  return hitrace__is_in_scope(&choice->query, &chain->match) &&
         (hitrace__is_sampled(choice->sample, chain->key) ||
          hitrace__stands_out(&choice->query, summary));
}

/* Chains that never end have held their spans longest, so they go first. */
static void make_room(struct hitrace__hold *hold, bool is_new) {
  struct hitrace__held_chain *chain = NULL;
  while (hold->bytes > MAX_HELD_BYTES &&
         (chain = hold->lines[HOLDING].oldest) != NULL) {
    struct hitrace__summary until_now = chain->summary;
    until_now.last_ns = hold->now_ns;
    if (until_now.open != 0 && is_chosen(hold, chain, &until_now)) {
      keep(hold, chain, is_new);
    } else {
      drop_spans(hold, chain);
      if (is_new) hold->judged_early++;
    }
  }
}

static struct hitrace__held_chain *find_chain(struct hitrace__hold *hold,
                                              uint64_t key) {
  struct hitrace__held_chain **known = hitrace__map_put(&hold->chains, key, 0);
  if (known == NULL) return NULL;
  if (*known != NULL) return *known;
  struct hitrace__held_chain *chain = calloc(1, sizeof *chain);
  if (chain == NULL) {
    hitrace__map_remove(&hold->chains, key, 0);
    return NULL;
  }
  chain->key = key;
  chain->kept = hitrace__map_get(&hold->kept_before, key, 0) != NULL ||
                hitrace__recent_get(&hold->kept_and_idle, key, 0) != NULL;
  *known = chain;
  return chain;
}

static void hear(struct hitrace__hold *hold, struct hitrace__held_chain *chain,
                 const struct hitrace__event *event) {
  hitrace__summary_take(&chain->summary, &hold->labels, event);
  hitrace__match_take(&chain->match, &hold->choice->query, &chain->summary,
                      event);
  chain->heard_ns = hold->now_ns;
  leave(hold, chain, QUIET);
  if (chain->summary.open == 0) join(hold, chain, QUIET);
}

static void add_span(struct hitrace__hold *hold,
                     struct hitrace__held_chain *chain,
                     struct hitrace__span *span) {
  if (chain->kept) {
    remember(hold, &hold->released_ids, span->id);
    pass_on(hold, span);
    return;
  }
  if (chain->spans.count == 0) join(hold, chain, HOLDING);
  hold->bytes -= chain->spans.bytes;
  hitrace__span_push(&chain->spans, span);
  hold->bytes += chain->spans.bytes;
}

void hitrace__hold_take(struct hitrace__hold *hold, uint64_t key,
                        const struct hitrace__event *event, bool is_new,
                        struct hitrace__span *span) {
  if (event->time_ns > hold->now_ns) hold->now_ns = event->time_ns;
  retire_idle(hold);
  struct hitrace__held_chain *chain = find_chain(hold, key);
  if (chain == NULL) {
    hold->labels.failed = true;
    hitrace__span_free(span);
    return;
  }
  hear(hold, chain, event);
  if (span != NULL) add_span(hold, chain, span);
  if (!chain->kept && is_chosen(hold, chain, &chain->summary)) {
    keep(hold, chain, is_new);
  }
  make_room(hold, is_new);
}

/* Judges the query as if the slice had ended, and lets only a match count. */
static void match_as_ended(struct hitrace__hold *hold,
                           struct hitrace__held_chain *chain,
                           const struct hitrace__event *end) {
  struct hitrace__summary summary = chain->summary;
  hitrace__label_hold(summary.name);
  hitrace__label_hold(summary.path);
  hitrace__label_hold(summary.error);
  hitrace__label_hold(summary.failed_slice);
  hitrace__summary_take(&summary, &hold->labels, end);
  struct hitrace__match match = chain->match;
  hitrace__match_take(&match, &hold->choice->query, &summary, end);
  hitrace__summary_free(&summary);
  if (match.has_name) chain->match = match;
  chain->match.conditions = match.conditions;
}

void hitrace__hold_hanging(struct hitrace__hold *hold,
                           const struct hitrace__event *end,
                           struct hitrace__span *span) {
  struct hitrace__held_chain *chain = find_chain(hold, span->chain);
  if (chain == NULL) {
    hold->labels.failed = true;
    hitrace__span_free(span);
    return;
  }
  add_span(hold, chain, span);
  match_as_ended(hold, chain, end);
  if (!chain->kept &&
      hitrace__is_in_scope(&hold->choice->query, &chain->match)) {
    keep(hold, chain, true);
  }
}

void hitrace__hold_caught_up(struct hitrace__hold *hold) {
  size_t cursor = 0;
  struct hitrace__key key;
  while (hitrace__map_next(&hold->kept_before, &cursor, &key) != NULL) {
    remember(hold, &hold->kept_and_idle, key.a);
  }
  hitrace__map_free(&hold->kept_before);
}

void hitrace__put_keys(struct hitrace__output *out,
                       const struct hitrace__map *map) {
  size_t cursor = 0;
  struct hitrace__key key;
  while (hitrace__map_next(map, &cursor, &key) != NULL) {
    hitrace__put_bytes(out, &key.a, sizeof key.a);
  }
}

void hitrace__hold_save(const struct hitrace__hold *hold,
                        struct hitrace__output *out) {
  hitrace__put_keys(out, &hold->kept_before);
  hitrace__put_keys(out, &hold->kept_and_idle.old);
  hitrace__put_keys(out, &hold->kept_and_idle.young);
  size_t cursor = 0;
  struct hitrace__held_chain **chain = NULL;
  while ((chain = hitrace__map_next(&hold->chains, &cursor, NULL)) != NULL) {
    if ((*chain)->kept) {
      hitrace__put_bytes(out, &(*chain)->key, sizeof(uint64_t));
    }
  }
}
