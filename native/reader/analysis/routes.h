/* The table of routes and jobs: chains, grouped by their name. */
#ifndef HITRACE_READER_ROUTES_H
#define HITRACE_READER_ROUTES_H

#include "reader/analysis/chains.h"
#include "reader/base/histogram.h"

/* Later names share one row. */
enum { HITRACE__MAX_ROUTES = 2000 };

struct hitrace__route {
  uint32_t number;           /* counts from 0, as the names were met */
  bool is_other;             /* the shared row, which has no name */
  struct hitrace__text name; /* empty for chains that have none */
  uint64_t count, failed, recovered, cancelled, unfinished;
  uint64_t total_ns, p50_ns, p99_ns, max_ns;
  uint64_t typical_chain, slowest_chain;
  struct hitrace__histogram durations;
};

struct hitrace__routes;

/* Comparisons and diffs need `with_causes`. Returns NULL when out of memory. */
struct hitrace__routes *hitrace__routes_new(bool with_causes);
void hitrace__routes_free(struct hitrace__routes *routes);

/* Call it from the chains' `done`. Returns the route's number. */
uint32_t hitrace__routes_add(struct hitrace__routes *routes,
                             const struct hitrace__chain *chain);

/* After the last chain. False if memory ever ran out. */
bool hitrace__routes_finish(struct hitrace__routes *routes);

/* Once finished: most total time first, and the shared row last. */
size_t hitrace__route_count(const struct hitrace__routes *routes);
const struct hitrace__route *hitrace__route_at(
    const struct hitrace__routes *routes, size_t index);
/* NULL if no route has that name. */
const struct hitrace__route *hitrace__route_named(
    const struct hitrace__routes *routes, struct hitrace__text name);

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

/* A route's slowest twentieth beside its typical chains: the middle half. */
struct hitrace__comparison {
  struct hitrace__chain_group typical, slow;
  /* From typical to slow, largest growth first. free() it. */
  struct hitrace__cause_change *causes;
  size_t cause_count;
};

/* Returns false when out of memory. */
bool hitrace__compare_slowest(const struct hitrace__routes *routes,
                              const struct hitrace__route *route,
                              struct hitrace__comparison *comparison);

#endif
