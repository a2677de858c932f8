#include "reader/report/ranking.h"

#include <stdlib.h>

struct hitrace__output *hitrace__ranking_offer(struct hitrace__ranking *ranking,
                                               uint64_t rank) {
  struct hitrace__ranked *rows = ranking->rows;
  ranking->offered++;
  if (ranking->count < HITRACE__RANKED) {
    ranking->count++;
  } else if (rank <= rows[HITRACE__RANKED - 1].rank) {
    return NULL;
  }
  size_t at = ranking->count - 1;
  struct hitrace__output reused = rows[at].json;
  for (; at > 0 && rows[at - 1].rank < rank; at--) rows[at] = rows[at - 1];
  reused.size = 0;
  hitrace__put_char(&reused, '{');
  rows[at] = (struct hitrace__ranked){rank, reused};
  return &rows[at].json;
}

void hitrace__put_ranking(struct hitrace__output *out, const char *key,
                          const struct hitrace__ranking *ranking) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '{');
  hitrace__json_count(out, "count", ranking->offered);
  hitrace__put(out, ",\"list\":[");
  for (size_t i = 0; i < ranking->count; i++) {
    const struct hitrace__output *row = &ranking->rows[i].json;
    out->failed |= row->failed;
    if (i != 0) hitrace__put_char(out, ',');
    hitrace__put_bytes(out, row->data, row->size);
    hitrace__put_char(out, '}');
  }
  hitrace__put(out, "]}");
}

void hitrace__ranking_free(struct hitrace__ranking *ranking) {
  for (size_t i = 0; i < ranking->count; i++) free(ranking->rows[i].json.data);
}
