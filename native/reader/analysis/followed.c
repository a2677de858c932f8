#include "reader/analysis/followed.h"

void hitrace__following_init(struct hitrace__following *following) {
  memset(following, 0, sizeof *following);
  hitrace__map_init(&following->chains, sizeof(struct hitrace__followed *));
}

void hitrace__following_free(struct hitrace__following *following) {
  hitrace__map_free(&following->chains);
  hitrace__labels_free(&following->labels);
}

bool hitrace__following_add(struct hitrace__following *following,
                            struct hitrace__followed *chain, uint64_t key) {
  struct hitrace__followed **entry =
      hitrace__map_put(&following->chains, key, 0);
  following->labels.failed |= entry == NULL;
  if (entry == NULL) return false;
  *chain = (struct hitrace__followed){.key = key};
  *entry = chain;
  return true;
}

static bool is_quiet(const struct hitrace__following *following,
                     const struct hitrace__followed *chain) {
  return chain->older != NULL || following->oldest == chain;
}

static void join_quiet(struct hitrace__following *following,
                       struct hitrace__followed *chain) {
  chain->older = following->newest;
  *(chain->older != NULL ? &chain->older->newer : &following->oldest) = chain;
  following->newest = chain;
  following->quiet++;
}

static void leave_quiet(struct hitrace__following *following,
                        struct hitrace__followed *chain) {
  if (!is_quiet(following, chain)) return;
  struct hitrace__followed *older = chain->older;
  struct hitrace__followed *newer = chain->newer;
  *(older != NULL ? &older->newer : &following->oldest) = newer;
  *(newer != NULL ? &newer->older : &following->newest) = older;
  chain->older = chain->newer = NULL;
  following->quiet--;
}

void hitrace__following_take(struct hitrace__following *following,
                             struct hitrace__followed *chain,
                             const struct hitrace__event *event) {
  following->latest = chain;
  leave_quiet(following, chain);
  hitrace__summary_take(&chain->summary, &following->labels, event);
  if (chain->summary.open == 0) join_quiet(following, chain);
}

void hitrace__following_end(struct hitrace__following *following) {
  size_t cursor = 0;
  struct hitrace__followed **chain = NULL;
  while ((chain = hitrace__map_next(&following->chains, &cursor, NULL))) {
    if (!is_quiet(following, *chain)) join_quiet(following, *chain);
  }
}

void hitrace__following_forget(struct hitrace__following *following,
                               struct hitrace__followed *chain) {
  leave_quiet(following, chain);
  if (following->latest == chain) following->latest = NULL;
  hitrace__map_remove(&following->chains, chain->key, 0);
  hitrace__summary_free(&chain->summary);
}
