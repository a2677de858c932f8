/* The pieces of JSON that the parts of the report share. */
#ifndef HITRACE_READER_REPORT_JSON_H
#define HITRACE_READER_REPORT_JSON_H

#include "reader/json.h"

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

void hitrace__json_count(struct hitrace__output *out, const char *key,
                         uint64_t count);
/* Unlike hitrace__json_text, this writes an empty one too. */
void hitrace__json_name(struct hitrace__output *out, const char *key,
                        struct hitrace__text text);
/* Opens an object in an array, after a comma if one is needed. */
void hitrace__json_row(struct hitrace__output *out);
/* "process" and "pid". */
void hitrace__json_process(struct hitrace__output *out,
                           const struct hitrace__process *process);
/* Those, and "thread" and "tid". */
void hitrace__json_thread(struct hitrace__output *out,
                          const struct hitrace__thread *thread);

/* Never negative, even between the times of a damaged file. */
static inline uint64_t hitrace__elapsed(int64_t from_ns, int64_t to_ns) {
  return to_ns > from_ns ? (uint64_t)to_ns - (uint64_t)from_ns : 0;
}

#endif
