#include "reader/analysis/questions/routes.h"

#include <stdlib.h>

#include "reader/analysis/title.h"

enum { MEDIAN = 50, TAIL = 99, TWENTIETH = 20 };

struct route {
  struct hitrace__route shown;
  struct hitrace__label *name;
  bool has_unsound_example;
};

/* A chain that stands for its bucket of durations. */
struct example {
  uint64_t chain;
  bool is_sound;
};

struct hitrace__routes {
  struct hitrace__array list;   /* of struct route * */
  struct hitrace__map by_name;  /* to the same, by the name's hash */
  struct hitrace__map examples; /* by route and bucket */
  struct route *other;
  struct hitrace__breakdown breakdown;
  bool with_causes, failed;
};

struct hitrace__routes *hitrace__routes_new(bool with_causes) {
  struct hitrace__routes *routes = calloc(1, sizeof *routes);
  if (routes == NULL) return NULL;
  hitrace__map_init(&routes->by_name, sizeof(struct route *));
  hitrace__map_init(&routes->examples, sizeof(struct example));
  hitrace__breakdown_init(&routes->breakdown);
  routes->with_causes = with_causes;
  return routes;
}

static struct route *route_at(const struct hitrace__routes *routes,
                              size_t index) {
  return ((struct route **)routes->list.items)[index];
}

void hitrace__routes_free(struct hitrace__routes *routes) {
  if (routes == NULL) return;
  for (size_t at = 0; at < routes->list.count; at++) {
    struct route *route = route_at(routes, at);
    hitrace__histogram_free(&route->shown.durations);
    hitrace__label_drop(route->name);
    free(route);
  }
  free(routes->list.items);
  hitrace__map_free(&routes->by_name);
  hitrace__map_free(&routes->examples);
  hitrace__breakdown_free(&routes->breakdown);
  free(routes);
}

static struct route *new_route(struct hitrace__routes *routes,
                               struct hitrace__label *name) {
  struct route *route = calloc(1, sizeof *route);
  struct route **entry =
      route ? hitrace__array_push(&routes->list, sizeof(struct route *)) : NULL;
  if (entry == NULL) {
    free(route);
    return NULL;
  }
  route->name = hitrace__label_hold(name);
  route->shown.name = hitrace__label_text(name);
  route->shown.number = (uint32_t)routes->list.count - 1;
  return *entry = route;
}

static struct route *route_for(struct hitrace__routes *routes,
                               struct hitrace__label *name) {
  const uint64_t hash = name != NULL ? name->hash : 0;
  struct route **known = hitrace__map_get(&routes->by_name, hash, 0);
  if (known != NULL && hitrace__label_equal((*known)->name, name)) {
    return *known;
  }
  if (known == NULL && routes->by_name.count < HITRACE__MAX_ROUTES) {
    struct route *route = new_route(routes, name);
    known = route != NULL ? hitrace__map_put(&routes->by_name, hash, 0) : NULL;
    return known != NULL ? (*known = route) : NULL;
  }
  if (routes->other == NULL) routes->other = new_route(routes, NULL);
  if (routes->other != NULL) routes->other->shown.is_other = true;
  return routes->other;
}

/* Drop the result. */
static struct hitrace__label *route_name(
    struct hitrace__routes *routes, const struct hitrace__summary *summary) {
  if (summary->path == NULL) return hitrace__label_hold(summary->name);
  struct hitrace__title room;
  return hitrace__label_of(
      &routes->breakdown.labels,
      hitrace__route_of(hitrace__label_text(summary->name),
                        hitrace__label_text(summary->path), &room));
}

static void count_chain(struct hitrace__route *route,
                        const struct hitrace__chain *chain, uint64_t ns) {
  const struct hitrace__summary *summary = chain->summary;
  route->failed += summary->status == HITRACE__STATUS_FAILED;
  route->recovered += summary->status == HITRACE__STATUS_RECOVERED;
  route->cancelled += summary->status == HITRACE__STATUS_CANCELLED;
  route->unfinished += summary->outcome == HITRACE__OUTCOME_RUNNING ||
                       summary->outcome == HITRACE__OUTCOME_UNFINISHED;
  route->total_ns += ns;
  if (route->count++ == 0 || ns > route->max_ns) {
    route->max_ns = ns;
    route->slowest_chain = chain->id;
  }
}

/* Returns false when out of memory. */
static bool keep_example(struct hitrace__routes *routes, struct route *route,
                         const struct hitrace__chain *chain, uint64_t ns) {
  const unsigned bucket = hitrace__bucket_of(ns);
  const bool is_first =
      hitrace__bucket_count(&route->shown.durations, bucket) == 0;
  const bool is_sound = chain->summary->status == HITRACE__STATUS_OK &&
                        chain->summary->outcome == HITRACE__OUTCOME_ENDED;
  route->has_unsound_example |= is_first && !is_sound;
  if (!is_first && !(is_sound && route->has_unsound_example)) return true;
  struct example *example =
      hitrace__map_put(&routes->examples, route->shown.number, bucket);
  if (example != NULL && !example->is_sound) {
    *example = (struct example){chain->id, is_sound};
  }
  return example != NULL;
}

uint32_t hitrace__routes_add(struct hitrace__routes *routes,
                             const struct hitrace__chain *chain) {
  const struct hitrace__summary *summary = chain->summary;
  const uint64_t ns = hitrace__summary_ns(summary);
  struct hitrace__label *name = route_name(routes, summary);
  struct route *route = route_for(routes, name);
  hitrace__label_drop(name);
  const uint32_t number = route != NULL ? route->shown.number : 0;
  if (route == NULL || !keep_example(routes, route, chain, ns) ||
      !hitrace__histogram_add(&route->shown.durations, ns)) {
    routes->failed = true;
    return number;
  }
  count_chain(&route->shown, chain, ns);
  for (size_t at = 0; routes->with_causes && at < chain->cause_count; at++) {
    hitrace__breakdown_add(&routes->breakdown, number, ns, &chain->causes[at]);
  }
  return number;
}

static int most_time_first(const void *left, const void *right) {
  const struct hitrace__route *a = &(*(struct route *const *)left)->shown;
  const struct hitrace__route *b = &(*(struct route *const *)right)->shown;
  if (a->is_other != b->is_other) return a->is_other ? 1 : -1;
  if (a->total_ns != b->total_ns) return a->total_ns < b->total_ns ? 1 : -1;
  return a->number < b->number ? -1 : 1;
}

bool hitrace__routes_finish(struct hitrace__routes *routes) {
  for (size_t at = 0; at < routes->list.count; at++) {
    struct hitrace__route *route = &route_at(routes, at)->shown;
    route->p50_ns = hitrace__percentile(&route->durations, MEDIAN);
    route->p99_ns = hitrace__percentile(&route->durations, TAIL);
    const struct example *typical = hitrace__map_get(
        &routes->examples, route->number, hitrace__bucket_of(route->p50_ns));
    if (typical != NULL) route->typical_chain = typical->chain;
  }
  if (routes->list.count != 0) {
    qsort(routes->list.items, routes->list.count, sizeof(struct route *),
          most_time_first);
  }
  hitrace__breakdown_finish(&routes->breakdown);
  return !routes->failed && !routes->breakdown.labels.failed;
}

size_t hitrace__route_count(const struct hitrace__routes *routes) {
  return routes->list.count;
}

const struct hitrace__route *hitrace__route_at(
    const struct hitrace__routes *routes, size_t index) {
  return &route_at(routes, index)->shown;
}

const struct hitrace__route *hitrace__route_named(
    const struct hitrace__routes *routes, struct hitrace__text name) {
  struct route **known = hitrace__map_get(
      &routes->by_name, name.size != 0 ? hitrace__text_hash(name) : 0, 0);
  return known != NULL && hitrace__text_equal((*known)->shown.name, name)
             ? &(*known)->shown
             : NULL;
}

struct hitrace__band hitrace__route_band(const struct hitrace__routes *routes,
                                         const struct hitrace__route *route,
                                         bool is_slowest) {
  const uint64_t count = route->count;
  const uint64_t slowest = (count + TWENTIETH - 1) / TWENTIETH;
  const uint64_t quarter = count / 4;
  struct hitrace__band band = {&routes->breakdown, &route->durations,
                               route->number, count - slowest, count};
  if (is_slowest) return band;
  band.from_rank = quarter;
  /* With two or three chains, the slowest is still not typical. */
  band.to_rank = count - (quarter != 0 ? quarter : count > 1);
  return band;
}

bool hitrace__compare_slowest(const struct hitrace__routes *routes,
                              const struct hitrace__route *route,
                              struct hitrace__comparison *comparison) {
  const struct hitrace__band typical =
      hitrace__route_band(routes, route, false);
  const struct hitrace__band slow = hitrace__route_band(routes, route, true);
  return hitrace__compare_bands(&typical, &slow, comparison);
}
