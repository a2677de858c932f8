#include "reader/analysis/questions/choice.h"

#include <stdlib.h>

#include "reader/analysis/followed.h"
#include "reader/analysis/title.h"
#include "reader/base/compare/nearest.h"
#include "reader/model/watch.h"

struct chain {
  struct hitrace__followed followed;
  struct hitrace__match match;
};

struct hitrace__choice {
  const struct hitrace__query *query;
  struct hitrace__following following;
  struct hitrace__map chosen;

  /* For saying why none was chosen. */
  uint64_t chains, named, in_scope;
  uint32_t conditions; /* those that some chain met */
  struct hitrace__nearest names;
  struct hitrace__nearest keys[HITRACE__MAX_CONDITIONS];
  struct hitrace__nearest values[HITRACE__MAX_CONDITIONS];
  struct hitrace__output value;
};

struct hitrace__choice *hitrace__choice_new(
    const struct hitrace__query *query) {
  struct hitrace__choice *choice = calloc(1, sizeof *choice);
  if (choice == NULL) return NULL;
  choice->query = query;
  hitrace__following_init(&choice->following);
  hitrace__map_init(&choice->chosen, 0);
  hitrace__nearest_init(&choice->names, query->name);
  for (size_t at = 0; at < query->where_count; at++) {
    hitrace__nearest_init(&choice->keys[at], query->where[at].key);
    hitrace__nearest_init(&choice->values[at], query->where[at].value);
  }
  return choice;
}

static void judge(struct hitrace__choice *choice, struct chain *chain) {
  const struct hitrace__query *query = choice->query;
  const struct hitrace__summary *summary = &chain->followed.summary;
  struct hitrace__labels *labels = &choice->following.labels;
  choice->chains++;
  choice->named += chain->match.has_name;
  choice->in_scope += hitrace__is_in_scope(query, &chain->match);
  if (query->name.size != 0 && choice->named == 0) {
    struct hitrace__title title;
    hitrace__nearest_offer(
        &choice->names, labels,
        hitrace__route_of(hitrace__label_text(summary->name),
                          hitrace__label_text(summary->path), &title));
  }
  if (hitrace__is_chosen(query, &chain->match, summary)) {
    labels->failed |=
        hitrace__map_put(&choice->chosen, chain->followed.key, 0) == NULL;
  }
  hitrace__following_forget(&choice->following, &chain->followed);
  free(chain);
}

static void judge_all(struct hitrace__choice *choice) {
  hitrace__following_end(&choice->following);
  while (choice->following.oldest != NULL) {
    judge(choice, (struct chain *)choice->following.oldest);
  }
}

void hitrace__choice_free(struct hitrace__choice *choice) {
  if (choice == NULL) return;
  judge_all(choice);
  hitrace__following_free(&choice->following);
  hitrace__map_free(&choice->chosen);
  hitrace__nearest_free(&choice->names);
  for (size_t at = 0; at < HITRACE__MAX_CONDITIONS; at++) {
    hitrace__nearest_free(&choice->keys[at]);
    hitrace__nearest_free(&choice->values[at]);
  }
  free(choice->value.data);
  free(choice);
}

static bool was_met(const struct hitrace__choice *choice, size_t condition) {
  return choice->conditions >> condition & 1;
}

static void offer_attributes(struct hitrace__choice *choice, size_t condition,
                             const struct hitrace__slice *slice) {
  struct hitrace__labels *labels = &choice->following.labels;
  struct hitrace__output *value = &choice->value;
  struct hitrace__askable askable = hitrace__askable_of(slice);
  struct hitrace__attribute attribute;
  while (hitrace__next_askable(&askable, &attribute)) {
    if (hitrace__text_equal(attribute.key, choice->keys[condition].wanted)) {
      value->size = 0;
      hitrace__put_attribute_value(value, &attribute);
      hitrace__nearest_offer(&choice->values[condition], labels,
                             hitrace__text_at(value->data, value->size));
    } else if (choice->values[condition].count == 0) {
      hitrace__nearest_offer(&choice->keys[condition], labels, attribute.key);
    }
  }
}

static struct chain *chain_for(struct hitrace__choice *choice, uint64_t key) {
  struct hitrace__following *following = &choice->following;
  struct hitrace__followed *known = hitrace__following_find(following, key);
  if (known != NULL) return (struct chain *)known;
  known = hitrace__following_overdue(following);
  if (known != NULL) judge(choice, (struct chain *)known);
  struct chain *chain = calloc(1, sizeof *chain);
  if (chain != NULL &&
      hitrace__following_add(following, &chain->followed, key)) {
    return chain;
  }
  following->labels.failed = true;
  free(chain);
  return NULL;
}

void hitrace__choice_take(struct hitrace__choice *choice,
                          const struct hitrace__event *event) {
  if (!hitrace__is_summarised(event)) return;
  const uint64_t key = hitrace__summary_key(event);
  if (key == 0 || (event->slice != NULL && hitrace__is_gc(event->slice)))
    return;
  struct chain *chain = chain_for(choice, key);
  if (chain == NULL) return;
  const struct hitrace__summary *summary = &chain->followed.summary;
  hitrace__following_take(&choice->following, &chain->followed, event);
  hitrace__match_take(&chain->match, choice->query, summary, event);
  if (!hitrace__closes_slice(event)) return;

  choice->conditions |= chain->match.conditions;
  for (size_t at = 0; at < choice->query->where_count; at++) {
    if (!was_met(choice, at)) offer_attributes(choice, at, event->slice);
  }
  /* Outside a chain, nothing can follow the outermost slice. */
  if (summary->open == 0 && !hitrace__event_id(event)->valid) {
    judge(choice, chain);
  }
}

const struct hitrace__map *hitrace__choice_finish(
    struct hitrace__choice *choice) {
  judge_all(choice);
  return choice->following.labels.failed ? NULL : &choice->chosen;
}

static void put_quoted(struct hitrace__output *out, const char *before,
                       struct hitrace__text text) {
  hitrace__put(out, before);
  hitrace__put_char(out, '\'');
  hitrace__put_bytes(out, text.data, text.size);
  hitrace__put_char(out, '\'');
}

static void put_hint(struct hitrace__output *out, const char *what,
                     const struct hitrace__nearest *nearest) {
  if (nearest->count == 0) return;
  hitrace__put(out, "; the nearest ");
  hitrace__put(out, what);
  hitrace__put(out, nearest->count == 1 ? " is " : "s are ");
  hitrace__put_nearest(out, nearest);
}

static void put_unmet(struct hitrace__output *out,
                      const struct hitrace__choice *choice, size_t at) {
  const struct hitrace__condition *condition = &choice->query->where[at];
  put_quoted(out, "no slice has the attribute ", condition->key);
  if (choice->values[at].count == 0) {
    put_hint(out, "key", &choice->keys[at]);
    return;
  }
  put_quoted(out, " with the value ", condition->value);
  put_hint(out, "value", &choice->values[at]);
}

void hitrace__put_no_match(struct hitrace__output *out,
                           const struct hitrace__choice *choice) {
  const struct hitrace__query *query = choice->query;
  size_t unmet = 0;
  while (unmet < query->where_count && was_met(choice, unmet)) unmet++;
  if (choice->chains == 0) {
    hitrace__put(out, "there are no chains to choose from");
  } else if (query->name.size != 0 && choice->named == 0) {
    put_quoted(out, "no chain is named ", query->name);
    put_hint(out, "name", &choice->names);
  } else if (unmet < query->where_count) {
    put_unmet(out, choice, unmet);
  } else if (choice->in_scope == 0) {
    hitrace__put(out, "each option matches some chain, but none matches all");
  } else {
    hitrace__put(out, choice->in_scope < choice->chains
                          ? "no chain that matches the other options "
                          : "no chain ");
    if (query->failed) hitrace__put(out, "failed");
    if (query->failed && query->by_duration) hitrace__put(out, " or ");
    if (query->by_duration) hitrace__put(out, "is that slow");
  }
}
