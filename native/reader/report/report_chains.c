#include "reader/report/report_chains.h"

#include <stdlib.h>

enum { MAX_LABEL_SIZE = 200 };

struct label {
  size_t size;
  char bytes[];
};

struct chain {
  int64_t first_ns, last_ns;
  uint64_t root_id; /* its first slice, which names it unless `begin` did */
  struct label *name, *path;
  struct label *failed_slice, *error; /* of the first failure */
  struct hitrace__self_time most;
  struct label *most_name; /* holds `most.name` if nothing else does */
  uint32_t slices, open;
  enum hitrace__outcome outcome; /* OPEN only in a new entry */
};

static struct label *label_of(struct hitrace__chains *chains,
                              struct hitrace__text text) {
  size_t size = text.size;
  if (size > MAX_LABEL_SIZE) {
    size = MAX_LABEL_SIZE;
    while (size > 0 && (text.data[size] & 0xc0) == 0x80) size--;
  }
  struct label *label = malloc(sizeof *label + size);
  chains->failed |= label == NULL;
  if (label == NULL) return NULL;
  label->size = size;
  if (size != 0) memcpy(label->bytes, text.data, size);
  return label;
}

static struct hitrace__text text_of(const struct label *label) {
  if (label == NULL) return (struct hitrace__text){0};
  return (struct hitrace__text){label->bytes, label->size};
}

static void free_labels(struct chain *chain) {
  free(chain->name);
  free(chain->path);
  free(chain->most_name);
  free(chain->failed_slice);
  free(chain->error);
}

void hitrace__chains_init(struct hitrace__chains *chains, int64_t origin_ns) {
  *chains = (struct hitrace__chains){.origin_ns = origin_ns};
  hitrace__map_init(&chains->recent, sizeof(struct chain));
  hitrace__map_init(&chains->old, sizeof(struct chain));
}

static void free_map(struct hitrace__map *map) {
  size_t cursor = 0;
  struct chain *chain = NULL;
  while ((chain = hitrace__map_next(map, &cursor, NULL)) != NULL) {
    free_labels(chain);
  }
  hitrace__map_free(map);
}

void hitrace__chains_free(struct hitrace__chains *chains) {
  free_map(&chains->recent);
  free_map(&chains->old);
  hitrace__ranking_free(&chains->slowest);
  hitrace__ranking_free(&chains->failures);
}

static void put_chain(struct hitrace__output *row, uint64_t id,
                      const struct chain *chain, int64_t origin_ns) {
  if (row == NULL) return;
  hitrace__json_hex(row, "chainId", id, HITRACE__CHAIN_DIGITS);
  hitrace__json_name(row, "name", text_of(chain->name));
  hitrace__json_text(row, "path", text_of(chain->path));
  hitrace__json_count(row, "startNs",
                      hitrace__elapsed(origin_ns, chain->first_ns));
  hitrace__json_count(row, "durationNs",
                      hitrace__elapsed(chain->first_ns, chain->last_ns));
  hitrace__json_count(row, "slices", chain->slices);
  hitrace__json_name(row, "outcome",
                     hitrace__text_of(hitrace__outcome_name(chain->outcome)));
  if (chain->most.name.size != 0) {
    hitrace__json_name(row, "mostIn", chain->most.name);
    hitrace__json_count(row, "mostInNs", chain->most.ns);
  }
  if (chain->failed_slice != NULL) {
    hitrace__json_name(row, "failedSlice", text_of(chain->failed_slice));
    hitrace__json_name(row, "error", text_of(chain->error));
  }
}

static void judge(struct hitrace__chains *chains, uint64_t id,
                  struct chain *chain) {
  const int64_t origin_ns = chains->origin_ns;
  const uint64_t duration = hitrace__elapsed(chain->first_ns, chain->last_ns);
  put_chain(hitrace__ranking_offer(&chains->slowest, duration), id, chain,
            origin_ns);
  if (chain->failed_slice != NULL) {
    const uint64_t lateness = hitrace__elapsed(origin_ns, chain->last_ns);
    put_chain(hitrace__ranking_offer(&chains->failures, lateness), id, chain,
              origin_ns);
  }
  free_labels(chain);
}

/* Judges the old chains, unless open, and calls the recent ones old. */
static void age(struct hitrace__chains *chains) {
  struct hitrace__map oldest = chains->old;
  chains->old = chains->recent;
  size_t cursor = 0;
  struct hitrace__key key;
  struct chain *chain = NULL;
  while ((chain = hitrace__map_next(&oldest, &cursor, &key)) != NULL) {
    struct chain *kept =
        chain->open != 0 ? hitrace__map_put(&chains->old, key.a, 0) : NULL;
    if (kept != NULL) {
      *kept = *chain;
    } else {
      chains->failed |= chain->open != 0;
      judge(chains, key.a, chain);
    }
  }
  hitrace__map_clear(&oldest);
  chains->recent = oldest;
}

static struct chain *find(struct hitrace__chains *chains, uint64_t id,
                          int64_t now_ns) {
  if (chains->recent.count >= HITRACE__REMEMBERED_CHAINS) age(chains);
  struct chain *chain = hitrace__map_put(&chains->recent, id, 0);
  chains->failed |= chain == NULL;
  if (chain == NULL || chain->outcome != HITRACE__OUTCOME_OPEN) return chain;
  const struct chain *old = hitrace__map_get(&chains->old, id, 0);
  if (old != NULL) {
    *chain = *old;
    hitrace__map_remove(&chains->old, id, 0);
  } else {
    chain->first_ns = chain->last_ns = now_ns;
    chain->outcome = HITRACE__OUTCOME_ENDED;
  }
  return chain;
}

static void close_slice(struct hitrace__chains *chains, struct chain *chain,
                        const struct hitrace__event *end,
                        struct hitrace__self_time self) {
  const struct hitrace__slice *slice = end->slice;
  chain->open--;
  if (slice->id == chain->root_id && chain->name == NULL) {
    const struct hitrace__text path = hitrace__request_path(slice);
    chain->name = label_of(chains, slice->name);
    if (path.size != 0 && chain->path == NULL)
      chain->path = label_of(chains, path);
  }
  if (slice->failed && chain->failed_slice == NULL) {
    chain->failed_slice = label_of(chains, slice->name);
    free(chain->error);
    chain->error = label_of(chains, hitrace__event_details(end).error);
  }
  if (self.ns > chain->most.ns) {
    chain->most = self;
    if (self.name.size == 0) {
      free(chain->most_name);
      chain->most_name = label_of(chains, slice->name);
      chain->most.name = text_of(chain->most_name);
    }
  }
  /* Running outweighs unfinished, which outweighs a lost end. */
  if (slice->outcome != HITRACE__OUTCOME_ENDED &&
      (chain->outcome == HITRACE__OUTCOME_ENDED ||
       slice->outcome < chain->outcome)) {
    chain->outcome = slice->outcome;
  }
}

void hitrace__chains_take(struct hitrace__chains *chains,
                          const struct hitrace__event *event,
                          struct hitrace__self_time self) {
  const struct hitrace__read_id *id = hitrace__event_id(event);
  if (!id->valid) return;
  struct chain *chain = find(chains, id->chain, event->time_ns);
  if (chain == NULL) return;
  const struct hitrace__slice *slice = event->slice;
  if (hitrace__closes_slice(event)) {
    close_slice(chains, chain, event, self);
    /* It may have ended long ago, so it must not make the chain look slow. */
    if (slice->outcome == HITRACE__OUTCOME_END_LOST) return;
  } else if (slice != NULL) {
    if (chain->slices++ == 0) chain->root_id = slice->id;
    chain->open++;
  } else if (chain->name == NULL) {
    const struct hitrace__text name = hitrace__begun_name(event);
    if (name.size != 0) chain->name = label_of(chains, name);
  }
  if (event->time_ns > chain->last_ns) chain->last_ns = event->time_ns;
}

void hitrace__put_chains(struct hitrace__output *out,
                         struct hitrace__chains *chains) {
  age(chains);
  age(chains);
  out->failed |= chains->failed;
  hitrace__put_ranking(out, "slowest", &chains->slowest);
  hitrace__put_ranking(out, "failed", &chains->failures);
}
