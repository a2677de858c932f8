#include "reader/view/view_choice.h"

#include <stdlib.h>

#include "reader/stream/reader.h"

enum {
  /* The survey forgets quick chains past this many, but never an open one. */
  MAX_CHAINS = 3 * HITRACE__MAX_OPEN_SLICES,
  REMEMBERED_CHAINS = HITRACE__MAX_OPEN_SLICES,
  /* What a chain has beyond this part of the limit is thinned. */
  CHAIN_PARTS = 8,
  UNTHINNED_POINTS = 256,
  TOP_RANK = HITRACE__VIEW_RANKS - 1,
  LOG_LEVEL_ERROR = 6,
};

/* Of the limit. A live recording grows between the two reads. */
static const double PLANNED = 0.98;
/* Of the limit. So that many failures do not crowd out the slowest chains. */
static const double SLOWEST_SHARE = 0.2;

struct chain {
  int64_t first_ns, last_ns;
  struct hitrace__view_size size;
  uint32_t open;
  bool failed, unfinished, chosen, thinned;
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
  if (hitrace__closes_slice(event)) {
    const struct hitrace__slice *slice = event->slice;
    return (struct hitrace__view_size){
        event->type == HITRACE__READ_NO_END ? 1 : 2,
        slice->name.size + slice->begin.fields.size + event->fields.size};
  }
  const bool is_point = event->slice == NULL &&
                        event->type != HITRACE__READ_END &&
                        event->type != HITRACE__READ_ASYNC_END;
  return (struct hitrace__view_size){is_point,
                                     event->name.size + event->fields.size};
}

/* A counter is its process's, whichever chain set it. */
static bool is_in_chain(const struct hitrace__event *event) {
  return hitrace__event_id(event)->valid &&
         event->type != HITRACE__READ_COUNTER;
}

static bool is_unfinished(const struct hitrace__slice *slice) {
  return slice->outcome == HITRACE__OUTCOME_RUNNING ||
         slice->outcome == HITRACE__OUTCOME_UNFINISHED;
}

static int rank_of(struct hitrace__view_choice *choice,
                   const struct hitrace__event *event) {
  const struct hitrace__slice *slice = event->slice;
  if (slice != NULL) {
    if (slice->failed || is_unfinished(slice)) return TOP_RANK;
    const uint64_t ns =
        hitrace__elapsed(slice->begin.time_ns, hitrace__open_until(slice));
    return TOP_RANK - 1 - __builtin_clzll(ns | 1);
  }
  if (event->type == HITRACE__READ_LOG &&
      hitrace__log_level(event) >= LOG_LEVEL_ERROR) {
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

static uint64_t duration_of(const struct chain *chain) {
  return (uint64_t)chain->last_ns - (uint64_t)chain->first_ns;
}

static int slowest_first(const void *a, const void *b) {
  const uint64_t left = duration_of(((const struct candidate *)a)->chain);
  const uint64_t right = duration_of(((const struct candidate *)b)->chain);
  return (left < right) - (left > right);
}

enum round { SLOWEST, UNFINISHED, FAILED, ANY };

/* Chooses chains up to `room` of the limit and `most` in number, and forgets
 * the others unless they are open. */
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
    const double share = round == SLOWEST ? SLOWEST_SHARE : 1;
    for (size_t i = 0; i < count && (double)taken < share * (double)most; i++) {
      struct chain *chain = all[i].chain;
      if (chain->chosen || (round == UNFINISHED && !chain->unfinished) ||
          (round == FAILED && !chain->failed)) {
        continue;
      }
      const double needed = load(choice, chain->size);
      if (used + needed > room || (round == SLOWEST && used > share)) continue;
      chain->chosen = true;
      used += needed;
      taken++;
    }
  }

  /* Removing an entry moves others, so look at them all first. */
  for (size_t i = 0; i < count; i++) {
    if (!all[i].chain->chosen && all[i].chain->open == 0) all[i].chain = NULL;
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
  const size_t known = choice->chains.count;
  struct chain *chain =
      hitrace__map_put(&choice->chains, hitrace__event_id(event)->chain, 0);
  if (chain == NULL) return NULL;
  if (choice->chains.count != known) {
    chain->first_ns = chain->last_ns = event->time_ns;
  }
  const int64_t time_ns = event->type == HITRACE__READ_NO_END
                              ? hitrace__open_until(event->slice)
                              : event->time_ns;
  if (time_ns > chain->last_ns) chain->last_ns = time_ns;
  if (hitrace__closes_slice(event)) {
    chain->open--;
    chain->failed |= event->slice->failed;
    chain->unfinished |= is_unfinished(event->slice);
  } else if (event->slice != NULL) {
    chain->open++;
  }
  return chain;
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

enum hitrace__view_verdict hitrace__view_judge(
    struct hitrace__view_choice *choice, const struct hitrace__event *event) {
  const struct hitrace__view_size size = size_of(event);
  if (size.events == 0) return HITRACE__VIEW_OMIT;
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
    return HITRACE__VIEW_KEEP;
  }
  choice->omitted += size.events;
  if (chain == NULL || chain->thinned) return HITRACE__VIEW_OMIT;
  chain->thinned = true;
  return HITRACE__VIEW_OMIT_FIRST;
}

void hitrace__view_choice_init(struct hitrace__view_choice *choice,
                               struct hitrace__view_size limit) {
  *choice = (struct hitrace__view_choice){.limit = limit};
  hitrace__map_init(&choice->chains, sizeof(struct chain));
}

void hitrace__view_choice_free(struct hitrace__view_choice *choice) {
  hitrace__map_free(&choice->chains);
}
