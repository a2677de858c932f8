#include "reader/report_json.h"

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

void hitrace__json_count(struct hitrace__output *out, const char *key,
                         uint64_t count) {
  hitrace__json_key(out, key);
  hitrace__put_uint(out, count);
}

void hitrace__json_name(struct hitrace__output *out, const char *key,
                        struct hitrace__text text) {
  hitrace__json_key(out, key);
  hitrace__put_json(out, text);
}

void hitrace__json_row(struct hitrace__output *out) {
  if (out->failed) return;
  hitrace__put(out, out->data[out->size - 1] == '[' ? "{" : ",{");
}

void hitrace__json_process(struct hitrace__output *out,
                           const struct hitrace__process *process) {
  hitrace__json_name(out, "process", hitrace__text_of(process->label));
  hitrace__json_count(out, "pid", process->pid);
}

void hitrace__json_thread(struct hitrace__output *out,
                          const struct hitrace__thread *thread) {
  hitrace__json_process(out, thread->process);
  hitrace__json_name(out, "thread", hitrace__text_of(thread->name));
  hitrace__json_count(out, "tid", thread->tid);
}
