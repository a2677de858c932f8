/* Keeps the top rows of a list in the report, as JSON. */
#ifndef HITRACE_READER_RANKING_H
#define HITRACE_READER_RANKING_H

#include "reader/model/json.h"

enum { HITRACE__RANKED = 100 };

/* The rows with the highest ranks so far, highest first. Zero is empty. */
struct hitrace__ranking {
  struct hitrace__ranked {
    uint64_t rank;
    struct hitrace__output json;
  } rows[HITRACE__RANKED];
  size_t count;
  uint64_t offered;
};

/* Returns where to write the row's members, or NULL if it ranks too low. */
struct hitrace__output *hitrace__ranking_offer(struct hitrace__ranking *ranking,
                                               uint64_t rank);
/* Writes `key` as {"count": rows offered, "list": [rows kept]}. */
void hitrace__put_ranking(struct hitrace__output *out, const char *key,
                          const struct hitrace__ranking *ranking);
void hitrace__ranking_free(struct hitrace__ranking *ranking);

#endif
