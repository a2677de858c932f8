/* The table of routes and jobs: chains, grouped by their name, or else as
 * hitrace__route_of says. */
#ifndef HITRACE_READER_ROUTES_H
#define HITRACE_READER_ROUTES_H

#include "reader/analysis/causes/breakdown.h"
#include "reader/analysis/chains.h"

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

/* A route's slowest twentieth beside its typical chains: the middle half.
 * Returns false when out of memory. */
bool hitrace__compare_slowest(const struct hitrace__routes *routes,
                              const struct hitrace__route *route,
                              struct hitrace__comparison *comparison);

/* For comparisons with another table. */
struct hitrace__band hitrace__route_band(const struct hitrace__routes *routes,
                                         const struct hitrace__route *route,
                                         bool is_slowest);

#endif
