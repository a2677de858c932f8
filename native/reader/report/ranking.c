#include "reader/report/ranking.h"

void hitrace__ranking_add(struct hitrace__ranking *ranking, uint64_t rank,
                          void *item) {
  struct hitrace__ranked *rows = ranking->rows;
  ranking->failed |= item == NULL;
  if (item == NULL) return;
  if (ranking->count == HITRACE__RANKED) {
    ranking->drop(rows[--ranking->count].item);
  }
  size_t at = ranking->count++;
  for (; at > 0 && rows[at - 1].rank < rank; at--) rows[at] = rows[at - 1];
  rows[at] = (struct hitrace__ranked){rank, item};
}

void hitrace__ranking_free(struct hitrace__ranking *ranking) {
  while (ranking->count != 0)
    ranking->drop(ranking->rows[--ranking->count].item);
}
