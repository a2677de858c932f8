/* Finds the chains that a query chooses, in a first read of a recording. Give
 * them to the filter of a second reader, which then passes them whole. */
#ifndef HITRACE_READER_CHOICE_H
#define HITRACE_READER_CHOICE_H

#include "reader/analysis/questions/query.h"
#include "reader/base/map.h"

struct hitrace__choice;

/* The query must outlive it. Returns NULL when out of memory. */
struct hitrace__choice *hitrace__choice_new(const struct hitrace__query *query);
void hitrace__choice_free(struct hitrace__choice *choice);

/* Give it every event. The reader can skip parents. */
void hitrace__choice_take(struct hitrace__choice *choice,
                          const struct hitrace__event *event);

/* After the last event: the chosen, keyed by (hitrace__summary_key, 0), until
 * the choice is freed. NULL if memory ever ran out. */
const struct hitrace__map *hitrace__choice_finish(
    struct hitrace__choice *choice);

/* When none was chosen: says which option ruled them out, and names the nearest
 * routes, keys or values, in one line without its newline. The result holds
 * recorded text: escape it. */
void hitrace__put_no_match(struct hitrace__output *out,
                           const struct hitrace__choice *choice);

#endif
