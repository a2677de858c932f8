/* Adds up the causes of many chains, by route and by the chains' duration, so
 * that any band of a route, such as its slowest, can be set beside another. */
#ifndef HITRACE_READER_BREAKDOWN_H
#define HITRACE_READER_BREAKDOWN_H

#include "reader/analysis/causes/cause.h"
#include "reader/base/histogram.h"
#include "reader/base/map.h"

struct hitrace__breakdown {
  struct hitrace__labels labels; /* its `failed` says that memory ran out */
  struct hitrace__array causes;  /* each distinct one */
  struct hitrace__map numbers;   /* to its index there */
  /* The time for each route, bucket of durations and cause. */
  struct hitrace__map cells;
  struct hitrace__array sorted; /* the same, once finished */
  /* Buckets are joined in pairs this many times, to bound the cells. */
  unsigned coarseness;
};

void hitrace__breakdown_init(struct hitrace__breakdown *breakdown);
void hitrace__breakdown_free(struct hitrace__breakdown *breakdown);

/* For each cause of a chain that took `duration_ns`. */
void hitrace__breakdown_add(struct hitrace__breakdown *breakdown,
                            uint32_t route, uint64_t duration_ns,
                            const struct hitrace__cause *cause);
void hitrace__breakdown_finish(struct hitrace__breakdown *breakdown);

/* The chains of a route from one rank by duration up to another. */
struct hitrace__band {
  const struct hitrace__breakdown *breakdown;
  const struct hitrace__histogram *durations;
  uint32_t route;
  uint64_t from_rank, to_rank;
};

/* One cause in two groups of chains, as its mean time for each chain. */
struct hitrace__cause_change {
  /* For its kind, name and stack, and for hitrace__put_cause. It has no time
   * and names no chain. Good until the routes are freed. */
  const struct hitrace__cause *cause;
  uint64_t from_ns, to_ns;
  int64_t delta_ns;
};

struct hitrace__chain_group {
  uint64_t count, mean_ns;
};

struct hitrace__comparison {
  struct hitrace__chain_group typical, slow;
  /* From typical to slow, largest growth first. free() it. */
  struct hitrace__cause_change *causes;
  size_t cause_count;
};

/* `from` stands as the typical, and `to` as the slow. Returns false when out of
 * memory. */
bool hitrace__compare_bands(const struct hitrace__band *from,
                            const struct hitrace__band *to,
                            struct hitrace__comparison *comparison);

#endif
