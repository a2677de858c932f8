/* Keeps the top items of a list, however long the list is. */
#ifndef HITRACE_READER_RANKING_H
#define HITRACE_READER_RANKING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HITRACE__RANKED = 100 };

/* The items with the highest ranks so far, highest first. Set `drop`, and zero
 * the rest. */
struct hitrace__ranking {
  void (*drop)(void *item);
  struct hitrace__ranked {
    uint64_t rank;
    void *item;
  } rows[HITRACE__RANKED];
  size_t count;
  uint64_t offered;
  bool failed; /* out of memory */
};

/* Counts an item, and returns whether it is worth making. */
static inline bool hitrace__ranking_wants(struct hitrace__ranking *ranking,
                                          uint64_t rank) {
  ranking->offered++;
  return ranking->count < HITRACE__RANKED ||
         rank > ranking->rows[HITRACE__RANKED - 1].rank;
}

/* Takes an item that it wanted. NULL means that memory ran out. */
void hitrace__ranking_add(struct hitrace__ranking *ranking, uint64_t rank,
                          void *item);
void hitrace__ranking_free(struct hitrace__ranking *ranking);

#endif
