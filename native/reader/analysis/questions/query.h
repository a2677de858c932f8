/* The one filter of `report`, `view`, `export` and `send`. A chain is chosen if
 * it has the name and every attribute that are asked for, and, if either of the
 * last two options is given, is slow or went wrong. */
#ifndef HITRACE_READER_QUERY_H
#define HITRACE_READER_QUERY_H

#include "reader/analysis/summary.h"

enum { HITRACE__MAX_CONDITIONS = 32 };

/* Zero chooses everything. It points into the texts that it was given. */
struct hitrace__query {
  struct hitrace__text name; /* --name: * is any text, and ? any character */
  struct hitrace__condition {
    struct hitrace__text key, value;
  } where[HITRACE__MAX_CONDITIONS];
  size_t where_count;
  bool by_duration; /* --slower-than */
  uint64_t slower_than_ns;
  bool failed; /* --failed */
};

/* These take an option's value as it was typed. They return NULL, or what is
 * wrong with it, with an example, to print after "--name 'VALUE': ". */
const char *hitrace__query_name(struct hitrace__query *query, const char *glob);
const char *hitrace__query_where(struct hitrace__query *query,
                                 const char *condition);

static inline bool hitrace__query_is_empty(const struct hitrace__query *query) {
  return query->name.size == 0 && query->where_count == 0 &&
         !query->by_duration && !query->failed;
}

/* What one chain has met of a query so far. Zero is nothing. No later event
 * undoes any of it, so a live chain can be sent as soon as it is chosen. */
struct hitrace__match {
  uint32_t conditions; /* a bit for each */
  bool name_is_judged, has_name;
};

/* Give it each event of the chain, after hitrace__summary_take. */
void hitrace__match_take(struct hitrace__match *match,
                         const struct hitrace__query *query,
                         const struct hitrace__summary *summary,
                         const struct hitrace__event *event);

/* What --where can ask of a slice: its attributes, and then each KEY=VALUE in
 * the arguments of an OpenHarmony marker. */
struct hitrace__askable {
  struct hitrace__text attributes, arguments;
};

struct hitrace__askable hitrace__askable_of(const struct hitrace__slice *slice);
bool hitrace__next_askable(struct hitrace__askable *askable,
                           struct hitrace__attribute *attribute);

/* --name and --where alone. True if neither was given. */
bool hitrace__is_in_scope(const struct hitrace__query *query,
                          const struct hitrace__match *match);

/* --slower-than and --failed alone. False if neither was given. */
bool hitrace__stands_out(const struct hitrace__query *query,
                         const struct hitrace__summary *summary);

static inline bool hitrace__is_chosen(const struct hitrace__query *query,
                                      const struct hitrace__match *match,
                                      const struct hitrace__summary *summary) {
  return hitrace__is_in_scope(query, match) &&
         (!(query->by_duration || query->failed) ||
          hitrace__stands_out(query, summary));
}

#endif
