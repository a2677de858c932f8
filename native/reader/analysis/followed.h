/* The chains that may still go on, each with its summary. Nothing marks a
 * chain's end, so one is over when it has nothing open and has long been quiet.
 */
#ifndef HITRACE_READER_FOLLOWED_H
#define HITRACE_READER_FOLLOWED_H

#include "reader/analysis/summary.h"
#include "reader/base/map.h"

/* A chain is remembered until at least this many others have had an event. */
enum { HITRACE__FOLLOWED_CHAINS = 40000 };

/* The first member of whatever its owner keeps about a chain. */
struct hitrace__followed {
  struct hitrace__followed *older, *newer; /* among the quiet */
  uint64_t key;
  struct hitrace__summary summary;
};

struct hitrace__following {
  struct hitrace__map chains; /* to struct hitrace__followed * */
  struct hitrace__followed *oldest, *newest, *latest;
  size_t quiet;
  struct hitrace__labels labels; /* its `failed` says that memory ran out */
};

void hitrace__following_init(struct hitrace__following *following);
/* Does not free the chains: forget each first. */
void hitrace__following_free(struct hitrace__following *following);

/* Returns NULL for a chain that is not followed. */
static inline struct hitrace__followed *hitrace__following_find(
    const struct hitrace__following *following, uint64_t key) {
  /* A chain's events tend to come in runs. */
  if (following->latest != NULL && following->latest->key == key) {
    return following->latest;
  }
  struct hitrace__followed **chain =
      hitrace__map_get(&following->chains, key, 0);
  return chain != NULL ? *chain : NULL;
}

/* Starts to follow `chain`, which stays the caller's memory. Returns false when
 * out of memory. */
bool hitrace__following_add(struct hitrace__following *following,
                            struct hitrace__followed *chain, uint64_t key);

/* Adds the event to the chain's summary. */
void hitrace__following_take(struct hitrace__following *following,
                             struct hitrace__followed *chain,
                             const struct hitrace__event *event);

/* The chain that a new one would push out, or NULL if there is room. */
static inline struct hitrace__followed *hitrace__following_overdue(
    const struct hitrace__following *following) {
  return following->quiet > HITRACE__FOLLOWED_CHAINS ? following->oldest : NULL;
}

/* Makes every chain quiet, so that `oldest` leads to them all. */
void hitrace__following_end(struct hitrace__following *following);

/* Frees its summary, but not the chain itself. */
void hitrace__following_forget(struct hitrace__following *following,
                               struct hitrace__followed *chain);

#endif
