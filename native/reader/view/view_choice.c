#include "reader/view/view_choice.h"

#include <stdlib.h>

#include "common/log_fields.h"
#include "reader/view/rows.h"

enum {
  /* The survey forgets quick chains past this many, but only once rated. */
  MAX_CHAINS = 3 * HITRACE__MAX_OPEN_SLICES,
  REMEMBERED_CHAINS = HITRACE__MAX_OPEN_SLICES,
  /* What a chain has beyond this part of the limit is thinned. */
  CHAIN_PARTS = 8,
  UNTHINNED_POINTS = 256,
  TOP_RANK = HITRACE__VIEW_RANKS - 1,
};

/* Of the limit. A live recording grows between the two reads. */
static const double PLANNED = 0.98;
/* Of the limit. So that many failures do not crowd out the slowest chains. */
static const double SLOWEST_SHARE = 0.2;
/* The same, for those and the favoured together. */
static const double FAVOURED_SHARE = 0.4;

struct chain {
  struct hitrace__view_size size;
  uint64_t ns;
  bool awaits_rating, failed, unfinished, favoured, chosen;
};

struct candidate {
  uint64_t id;
  struct chain *chain;
};

static void add(struct hitrace__view_size *sum,
                struct hitrace__view_size size) {
  sum->events += size.events;
  sum->bytes += size.bytes;
}

/* The part of the limit that `size` takes up, by its tighter measure. */
static double load(const struct hitrace__view_choice *choice,
                   struct hitrace__view_size size) {
  const double events = (double)size.events / (double)choice->limit.events;
  const double bytes = (double)size.bytes / (double)choice->limit.bytes;
  return events > bytes ? events : bytes;
}

/* No events for what the page has no row for. */
static struct hitrace__view_size size_of(const struct hitrace__event *event) {
  const struct hitrace__slice *slice = event->slice;
  if (!hitrace__makes_row(event)) return (struct hitrace__view_size){0};
  if (slice == NULL) {
    return (struct hitrace__view_size){1,
                                       event->name.size + event->fields.size};
  }
  const struct hitrace__details details = hitrace__event_details(&slice->begin);
  return (struct hitrace__view_size){
      event->type == HITRACE__READ_NO_END ? 1 : 2,
      slice->name.size + details.category.size + details.args.size +
          slice->attributes.size + slice->events.size + slice->links.size +
          slice->error.size + slice->stack.size};
}

/* A counter is its process's, whichever chain set it. */
static bool is_in_chain(const struct hitrace__event *event) {
  return hitrace__event_id(event)->valid &&
         event->type != HITRACE__READ_COUNTER;
}

static bool is_unfinished(enum hitrace__outcome outcome) {
  return outcome == HITRACE__OUTCOME_RUNNING ||
         outcome == HITRACE__OUTCOME_UNFINISHED;
}

static int rank_of(struct hitrace__view_choice *choice,
                   const struct hitrace__event *event) {
  const struct hitrace__slice *slice = event->slice;
  if (slice != NULL) {
    if (slice->failed || is_unfinished(slice->outcome)) return TOP_RANK;
    const uint64_t ns =
        hitrace__elapsed(slice->begin.time_ns, hitrace__open_until(slice));
    return TOP_RANK - 1 - __builtin_clzll(ns | 1);
  }
  if (event->type == HITRACE__READ_LOG &&
      hitrace__log_level(event) >= HITRACE__LOG_ERROR) {
    return TOP_RANK;
  }
  /* Each rank holds every other point of those that the ranks below leave. */
  const uint64_t series =
      hitrace__text_hash(event->name) + event->thread->process->index;
  const uint64_t count = choice->series[series % HITRACE__VIEW_SERIES]++;
  return count < UNTHINNED_POINTS ? TOP_RANK - 1 : __builtin_ctzll(count);
}

static struct hitrace__view_sieve *sieve_of(
    struct hitrace__view_choice *choice, const struct hitrace__event *event) {
  return event->slice != NULL ? &choice->slices : &choice->points;
}

/* Returns false once the chain is too large to stay whole. */
static bool charge(const struct hitrace__view_choice *choice,
                   struct chain *chain, struct hitrace__view_size size) {
  if (load(choice, chain->size) * CHAIN_PARTS >= 1) return false;
  add(&chain->size, size);
  return true;
}

static int slowest_first(const void *left, const void *right) {
  const struct candidate *a = left;
  const struct candidate *b = right;
  if (a->chain->ns != b->chain->ns) return a->chain->ns > b->chain->ns ? -1 : 1;
  return a->id < b->id ? -1 : 1;
}

enum round { SLOWEST, FAVOURED, UNFINISHED, FAILED, ANY };

/* Chooses chains up to `room` of the limit and `most` in number, and forgets
 * the others unless they await their rating. */
static bool keep_best(struct hitrace__view_choice *choice, double room,
                      size_t most) {
  const size_t count = choice->chains.count;
  struct candidate *all = calloc(count + 1, sizeof *all);
  if (all == NULL) return false;
  struct hitrace__key key;
  for (size_t i = 0, cursor = 0; i < count; i++) {
    all[i].chain = hitrace__map_next(&choice->chains, &cursor, &key);
    all[i].chain->chosen = false;
    all[i].id = key.a;
  }
  qsort(all, count, sizeof *all, slowest_first);

  double used = 0;
  size_t taken = 0;
  for (enum round round = SLOWEST; round <= ANY; round++) {
    const double shares[] = {SLOWEST_SHARE, FAVOURED_SHARE, 1, 1, 1};
    const double share = shares[round];
    for (size_t i = 0; i < count && (double)taken < share * (double)most; i++) {
      struct chain *chain = all[i].chain;
      if (chain->chosen || (round == FAVOURED && !chain->favoured) ||
          (round == UNFINISHED && !chain->unfinished) ||
          (round == FAILED && !chain->failed)) {
        continue;
      }
      const double needed = load(choice, chain->size);
      if (used + needed > room || used > share) continue;
      chain->chosen = true;
      used += needed;
      taken++;
    }
  }

  /* Removing an entry moves others, so look at them all first. */
  for (size_t i = 0; i < count; i++) {
    if (!all[i].chain->chosen && !all[i].chain->awaits_rating)
      all[i].chain = NULL;
  }
  for (size_t i = 0; i < count; i++) {
    if (all[i].chain == NULL)
      hitrace__map_remove(&choice->chains, all[i].id, 0);
  }
  free(all);
  return true;
}

static struct chain *survey_chain(struct hitrace__view_choice *choice,
                                  const struct hitrace__event *event) {
  if (choice->chains.count >= MAX_CHAINS &&
      !keep_best(choice, 1, REMEMBERED_CHAINS)) {
    return NULL;
  }
  struct chain *chain =
      hitrace__map_put(&choice->chains, hitrace__event_id(event)->chain, 0);
  if (chain != NULL) chain->awaits_rating |= hitrace__is_summarised(event);
  return chain;
}

void hitrace__view_rate(struct hitrace__view_choice *choice, uint64_t chain_id,
                        const struct hitrace__summary *summary) {
  struct chain *chain = hitrace__map_get(&choice->chains, chain_id, 0);
  if (chain == NULL) return;
  chain->awaits_rating = false;
  chain->ns += hitrace__summary_ns(summary);
  chain->failed |= hitrace__went_wrong(summary);
  chain->unfinished |= is_unfinished(summary->outcome);
}

bool hitrace__view_favour(struct hitrace__view_choice *choice,
                          uint64_t chain_id) {
  struct chain *chain = hitrace__map_put(&choice->chains, chain_id, 0);
  if (chain != NULL) chain->favoured = true;
  return chain != NULL;
}

bool hitrace__view_survey(struct hitrace__view_choice *choice,
                          const struct hitrace__event *event) {
  struct chain *chain = NULL;
  if (is_in_chain(event)) {
    chain = survey_chain(choice, event);
    if (chain == NULL) return false;
  }
  const struct hitrace__view_size size = size_of(event);
  if (size.events == 0) return true;
  add(&choice->surveyed, size);
  if (chain == NULL || !charge(choice, chain, size)) {
    add(&sieve_of(choice, event)->sizes[rank_of(choice, event)], size);
  }
  return true;
}

/* Returns how much of `room` it takes. */
static double set_cutoff(const struct hitrace__view_choice *choice,
                         struct hitrace__view_sieve *sieve, double room) {
  double used = 0;
  for (sieve->cutoff = TOP_RANK; sieve->cutoff >= 0; sieve->cutoff--) {
    const double needed = load(choice, sieve->sizes[sieve->cutoff]);
    if (used + needed > room) {
      sieve->share = needed > 0 ? (room - used) / needed : 0;
      return room;
    }
    used += needed;
  }
  return used;
}

bool hitrace__view_decide(struct hitrace__view_choice *choice) {
  choice->keeps_all = load(choice, choice->surveyed) <= 1;
  if (choice->keeps_all) {
    hitrace__map_free(&choice->chains);
    return true;
  }
  /* Each sieve is sure of an eighth, and gets whatever the chains leave. */
  const double points = set_cutoff(choice, &choice->points, PLANNED / 8);
  const double slices = set_cutoff(choice, &choice->slices, PLANNED / 8);
  if (!keep_best(choice, PLANNED - points - slices, SIZE_MAX)) return false;
  double room = PLANNED;
  struct chain *chain;
  for (size_t at = 0;
       (chain = hitrace__map_next(&choice->chains, &at, NULL));) {
    room -= load(choice, chain->size);
    chain->size = (struct hitrace__view_size){0};
  }
  room -= set_cutoff(choice, &choice->slices, room - points);
  set_cutoff(choice, &choice->points, room);
  memset(choice->series, 0, sizeof choice->series);
  return true;
}

static bool passes(struct hitrace__view_sieve *sieve, int rank) {
  if (rank != sieve->cutoff) return rank > sieve->cutoff;
  sieve->credit += sieve->share;
  if (sieve->credit < 1) return false;
  sieve->credit -= 1;
  return true;
}

bool hitrace__view_keeps(const struct hitrace__view_choice *choice,
                         uint64_t chain_id) {
  return choice->keeps_all ||
         hitrace__map_get(&choice->chains, chain_id, 0) != NULL;
}

bool hitrace__view_judge(struct hitrace__view_choice *choice,
                         const struct hitrace__event *event) {
  const struct hitrace__view_size size = size_of(event);
  if (size.events == 0) return false;
  struct chain *chain = NULL;
  bool wanted = choice->keeps_all;
  if (!wanted && is_in_chain(event)) {
    chain =
        hitrace__map_get(&choice->chains, hitrace__event_id(event)->chain, 0);
    wanted = chain != NULL && charge(choice, chain, size);
  }
  if (!wanted && (chain != NULL || !is_in_chain(event))) {
    wanted = passes(sieve_of(choice, event), rank_of(choice, event));
  }
  struct hitrace__view_size total = choice->kept;
  add(&total, size);
  if (wanted && load(choice, total) <= 1) {
    choice->kept = total;
    return true;
  }
  choice->omitted += size.events;
  return false;
}

void hitrace__view_choice_init(struct hitrace__view_choice *choice,
                               struct hitrace__view_size limit) {
  *choice = (struct hitrace__view_choice){.limit = limit};
  hitrace__map_init(&choice->chains, sizeof(struct chain));
}

void hitrace__view_choice_free(struct hitrace__view_choice *choice) {
  hitrace__map_free(&choice->chains);
}
