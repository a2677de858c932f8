#include "reader/analysis/chains.h"

#include <stdlib.h>

#include "reader/analysis/causes/threads.h"
#include "reader/analysis/followed.h"
#include "reader/analysis/title.h"

enum {
  /* Past this many closed slices in one chain, or in all, they are settled. */
  CHAIN_NODES = 100000,
  ALL_NODES = 500000,
  /* Past this many stalls, pauses and samples, the older half is forgotten. */
  MAX_PERIODS = 500000,
  /* An ignored chain is kept only in case a stall turns out to be its own. */
  IGNORED_CHAINS = 256,
  CACHE_LINE = 64,
  PREFETCHED_NODES = 16,
  RANK_SHIFT = 60,
};

struct chain {
  struct hitrace__followed followed;
  struct hitrace__account account;
  struct hitrace__trace_id trace;
  struct hitrace__suspicion suspicion;
  struct hitrace__heaviest_slice heaviest;
  bool is_ignored, has_stalled;
};

struct hitrace__chains {
  struct hitrace__chains_options options;
  struct hitrace__following following;
  struct hitrace__explainer explainer;
  struct hitrace__stacks own_stacks;
  struct hitrace__array threads; /* of struct hitrace__activity */
  size_t closed_nodes;
  /* A ring of the ignored chains that went quiet last. */
  uint64_t ignored[IGNORED_CHAINS];
  size_t ignored_count;
  struct chain *spare;
  /* What was last given out. */
  struct hitrace__array causes;
  struct hitrace__chain shown;
};

uint64_t hitrace__trouble_rank(const struct hitrace__chain *chain) {
  const struct hitrace__summary *summary = chain->summary;
  uint64_t kind = summary->status == HITRACE__STATUS_RECOVERED;
  if (summary->cut_off) kind = 2;
  if (summary->status == HITRACE__STATUS_FAILED) kind = 3;
  if (chain->is_stuck) kind = 4;
  const uint64_t lateness = hitrace__elapsed(0, summary->last_ns);
  return kind == 0 ? 0 : kind << RANK_SHIFT | lateness % (1ULL << RANK_SHIFT);
}

struct hitrace__chains *hitrace__chains_new(
    const struct hitrace__chains_options *options) {
  struct hitrace__chains *chains = calloc(1, sizeof *chains);
  if (chains == NULL) return NULL;
  chains->options = *options;
  hitrace__following_init(&chains->following);
  chains->explainer.labels = &chains->following.labels;
  hitrace__stacks_init(&chains->own_stacks);
  hitrace__loops_init(&chains->explainer.loops, &chains->following.labels,
                      options->stacks ? options->stacks : &chains->own_stacks);
  return chains;
}

static struct chain *find(const struct hitrace__chains *chains, uint64_t id) {
  return (struct chain *)hitrace__following_find(&chains->following, id);
}

static void name_culprits(struct hitrace__chains *chains) {
  struct hitrace__cause *causes = chains->causes.items;
  for (size_t at = 0; at < chains->causes.count; at++) {
    if (causes[at].by_chain == 0) continue;
    const struct chain *culprit = find(chains, causes[at].by_chain);
    if (culprit == NULL) continue;
    const struct hitrace__summary *summary = &culprit->followed.summary;
    struct hitrace__title room;
    causes[at].by_name = hitrace__label_of(
        &chains->following.labels,
        hitrace__title_of(hitrace__label_text(summary->name),
                          hitrace__label_text(summary->path), &room));
  }
}

static void show_tree(struct hitrace__chains *chains,
                      struct hitrace__tree *tree) {
  hitrace__tree_arrange(tree);
  chains->following.labels.failed |= tree->failed;
  chains->shown.rows = tree->rows.items;
  chains->shown.row_count = tree->rows.count;
  chains->shown.omitted_rows = tree->omitted;
  chains->shown.path = tree->steps.items;
  chains->shown.step_count = tree->steps.count;
}

static const struct hitrace__chain *explain(struct hitrace__chains *chains,
                                            struct chain *chain,
                                            bool is_final) {
  const struct hitrace__summary *summary = &chain->followed.summary;
  hitrace__causes_clear(&chains->causes);
  hitrace__account_explain(&chain->account, &chains->explainer,
                           summary->first_ns, summary->last_ns, &chains->causes,
                           is_final);
  hitrace__causes_sort(&chains->causes);
  name_culprits(chains);
  chains->shown = (struct hitrace__chain){
      .id = chain->followed.key,
      .trace = chain->trace,
      .summary = summary,
      .causes = chains->causes.items,
      .cause_count = chains->causes.count,
      .is_stuck = summary->outcome != HITRACE__OUTCOME_ENDED &&
                  hitrace__is_stuck(&chain->suspicion, &chain->account,
                                    &chains->threads, &chains->explainer.loops),
      .heaviest = chain->heaviest,
  };
  if (is_final && chain->account.tree != NULL) {
    show_tree(chains, chain->account.tree);
  }
  return &chains->shown;
}

static void announce(struct hitrace__chains *chains, struct chain *chain) {
  if (chain->is_ignored) return;
  const struct hitrace__chain *shown = explain(chains, chain, true);
  if (chains->options.done != NULL) {
    chains->options.done(chains->options.context, shown);
  }
}

static void discard(struct chain *chain) {
  if (chain == NULL) return;
  hitrace__account_free(&chain->account);
  free(chain);
}

static void forget(struct hitrace__chains *chains, struct chain *chain) {
  chains->closed_nodes -= chain->account.closed_nodes;
  hitrace__following_forget(&chains->following, &chain->followed);
  hitrace__account_clear(&chain->account);
  hitrace__label_drop(chain->heaviest.name);
  discard(chains->spare);
  chains->spare = chain;
}

static void forget_all(struct hitrace__chains *chains) {
  hitrace__following_end(&chains->following);
  while (chains->following.oldest != NULL) {
    forget(chains, (struct chain *)chains->following.oldest);
  }
}

void hitrace__chains_free(struct hitrace__chains *chains) {
  if (chains == NULL) return;
  forget_all(chains);
  discard(chains->spare);
  hitrace__causes_clear(&chains->causes);
  free(chains->causes.items);
  free(chains->threads.items);
  hitrace__walker_free(&chains->explainer.walker);
  hitrace__loops_free(&chains->explainer.loops);
  hitrace__stacks_free(&chains->own_stacks);
  hitrace__following_free(&chains->following);
  free(chains);
}

static void prefetch(const void *memory, size_t size) {
  for (size_t at = 0; at < size; at += CACHE_LINE) {
    __builtin_prefetch((const char *)memory + at);
  }
}

static void retire_overdue(struct hitrace__chains *chains) {
  struct hitrace__following *following = &chains->following;
  struct chain *chain = (struct chain *)hitrace__following_overdue(following);
  if (chain == NULL) return;
  announce(chains, chain);
  forget(chains, chain);
  /* Those that come next have long left the processor's cache. */
  const struct chain *next = (struct chain *)following->oldest;
  const size_t nodes = next->account.nodes.count < PREFETCHED_NODES
                           ? next->account.nodes.count
                           : PREFETCHED_NODES;
  prefetch(next->account.nodes.items, nodes * sizeof(struct hitrace__node));
  prefetch(next->followed.newer, sizeof *next);
  hitrace__map_prefetch(&following->chains, next->followed.key, 0);
}

static void retire_ignored(struct hitrace__chains *chains, uint64_t quiet_id) {
  uint64_t *oldest = &chains->ignored[chains->ignored_count++ % IGNORED_CHAINS];
  struct chain *chain = *oldest != quiet_id ? find(chains, *oldest) : NULL;
  *oldest = quiet_id;
  if (chain != NULL && chain->is_ignored && !chain->has_stalled &&
      chain->followed.summary.open == 0) {
    forget(chains, chain);
  }
}

static struct chain *begin_chain(struct hitrace__chains *chains,
                                 const struct hitrace__event *event) {
  struct hitrace__following *following = &chains->following;
  const struct hitrace__read_id *id = hitrace__event_id(event);
  retire_overdue(chains);
  struct chain *chain =
      chains->spare ? chains->spare : calloc(1, sizeof *chain);
  chains->spare = NULL;
  following->labels.failed |= chain == NULL;
  if (chain == NULL) return NULL;
  if (!hitrace__following_add(following, &chain->followed, id->chain)) {
    discard(chain);
    return NULL;
  }
  const enum hitrace__interest interest =
      chains->options.interest != NULL
          ? chains->options.interest(chains->options.context, id->chain)
          : HITRACE__EXPLAIN_CHAIN;
  chain->trace = id->trace;
  chain->suspicion = (struct hitrace__suspicion){0};
  chain->heaviest = (struct hitrace__heaviest_slice){0};
  chain->has_stalled = false;
  chain->is_ignored = interest == HITRACE__IGNORE_CHAIN;
  struct hitrace__account *account = &chain->account;
  account->chain = id->chain;
  account->thread = event->thread;
  account->from_ns = account->to_ns = event->time_ns;
  if (interest == HITRACE__EXPLAIN_WITH_TREE) {
    account->tree = calloc(1, sizeof *account->tree);
    following->labels.failed |= account->tree == NULL;
  }
  return chain;
}

static void settle(struct hitrace__chains *chains, struct chain *chain) {
  if (chain->is_ignored) return;
  chains->closed_nodes -= chain->account.closed_nodes;
  hitrace__account_settle(&chain->account, &chains->explainer,
                          chain->followed.summary.last_ns);
}

/* A quiet chain has most likely ended, so settling it changes no result. */
static void make_room(struct hitrace__chains *chains) {
  struct hitrace__followed *quiet = chains->following.oldest;
  for (; quiet != NULL && chains->closed_nodes > ALL_NODES / 2;
       quiet = quiet->newer) {
    settle(chains, (struct chain *)quiet);
  }
  size_t cursor = 0;
  struct chain **chain = NULL;
  while (chains->closed_nodes > ALL_NODES / 2 &&
         (chain = hitrace__map_next(&chains->following.chains, &cursor, 0))) {
    settle(chains, *chain);
  }
}

static void forget_old_periods(struct hitrace__chains *chains) {
  const int64_t until_ns = hitrace__loops_midpoint(&chains->explainer.loops);
  size_t cursor = 0;
  struct chain **chain = NULL;
  while ((chain = hitrace__map_next(&chains->following.chains, &cursor, 0))) {
    if ((*chain)->account.to_ns < until_ns) settle(chains, *chain);
  }
  hitrace__loops_forget(&chains->explainer.loops, until_ns);
}

static void take_evidence(struct hitrace__chains *chains,
                          const struct hitrace__event *event) {
  struct hitrace__explainer *explainer = &chains->explainer;
  if (chains->options.stacks == NULL) {
    hitrace__stacks_take(&chains->own_stacks, event);
  }
  struct hitrace__watched watched;
  if (!hitrace__read_watch(event, &watched)) return;
  if (explainer->loops.period_count >= MAX_PERIODS) forget_old_periods(chains);
  struct hitrace__loop *loop =
      hitrace__loops_take(&explainer->loops, event, &watched);
  if (loop == NULL || watched.kind != HITRACE__WATCHED_STALL) return;
  struct chain *chain = find(chains, watched.chain);
  if (chain != NULL) chain->has_stalled = true;
  if (chain != NULL && !chain->is_ignored) {
    hitrace__account_stalled(&chain->account, explainer, loop,
                             watched.start_ns);
  }
}

struct hitrace__row *hitrace__chains_take(struct hitrace__chains *chains,
                                          const struct hitrace__event *event) {
  if (event->type == HITRACE__READ_COUNTER) return NULL;
  if (!hitrace__is_summarised(event) ||
      (event->slice != NULL && hitrace__is_gc(event->slice))) {
    take_evidence(chains, event);
    return NULL;
  }
  const struct hitrace__read_id *id = hitrace__event_id(event);
  struct hitrace__activity *activity =
      hitrace__activity_take(&chains->threads, event);
  chains->following.labels.failed |= activity == NULL;
  if (activity == NULL || !id->valid) return NULL;
  struct chain *chain = find(chains, id->chain);
  if (chain == NULL) chain = begin_chain(chains, event);
  if (chain == NULL) return NULL;
  hitrace__following_take(&chains->following, &chain->followed, event);
  if (chain->is_ignored) {
    if (chain->followed.summary.open == 0) retire_ignored(chains, id->chain);
    return NULL;
  }

  if (event->type == HITRACE__READ_NO_END) {
    hitrace__suspect(&chain->suspicion, activity, event->slice);
  }
  struct hitrace__account *account = &chain->account;
  const uint32_t closed_before = account->closed_nodes;
  struct hitrace__row *row = hitrace__account_take(
      account, &chains->explainer, event,
      hitrace__elapsed(activity->since_ns, event->time_ns));
  chains->closed_nodes += account->closed_nodes - closed_before;
  if (account->closed_nodes >= CHAIN_NODES) settle(chains, chain);
  if (chains->closed_nodes >= ALL_NODES) make_room(chains);
  return row;
}

void hitrace__chains_weigh(struct hitrace__chains *chains,
                           const struct hitrace__slice *slice, uint64_t ns) {
  struct chain *chain = find(chains, slice->begin.id.chain);
  if (chain == NULL || ns <= chain->heaviest.ns) return;
  chain->heaviest.ns = ns;
  hitrace__label_set(&chain->heaviest.name,
                     hitrace__label_of(&chains->following.labels, slice->name));
}

bool hitrace__chains_finish(struct hitrace__chains *chains) {
  /* None goes before all are explained, as each can be another's culprit. */
  hitrace__following_end(&chains->following);
  struct hitrace__followed *chain = chains->following.oldest;
  for (; chain != NULL; chain = chain->newer) {
    announce(chains, (struct chain *)chain);
  }
  forget_all(chains);
  return !chains->following.labels.failed;
}

const struct hitrace__chain *hitrace__chains_so_far(
    struct hitrace__chains *chains, uint64_t chain_id) {
  struct chain *chain = find(chains, chain_id);
  if (chain == NULL || chain->is_ignored) return NULL;
  return explain(chains, chain, false);
}

struct hitrace__delay hitrace__chains_delay(
    const struct hitrace__chains *chains,
    const struct hitrace__process *process, uint32_t tid, int64_t start_ns) {
  return hitrace__delay_of(&chains->explainer.loops, process, tid, start_ns);
}
