#include "reader/send/send_choice.h"

#include <stdlib.h>

#include "reader/send/sampling.h"

enum { BY_QUERY, BY_SCOPE, CHOICES };

static void move_to(char **room, struct hitrace__text *text) {
  if (text->size != 0) memcpy(*room, text->data, text->size);
  text->data = *room;
  *room += text->size;
}

static bool copy_texts(struct hitrace__send_choice *choice) {
  struct hitrace__query *query = &choice->query;
  size_t size = query->name.size;
  for (size_t i = 0; i < query->where_count; i++) {
    size += query->where[i].key.size + query->where[i].value.size;
  }
  char *room = choice->texts = malloc(size + 1);
  if (room == NULL) return false;
  move_to(&room, &query->name);
  for (size_t i = 0; i < query->where_count; i++) {
    move_to(&room, &query->where[i].key);
    move_to(&room, &query->where[i].value);
  }
  return true;
}

static bool looks_for_outliers(const struct hitrace__send_choice *choice) {
  return choice->sample < 1 &&
         (choice->query.by_duration || choice->query.failed);
}

bool hitrace__send_choice_init(struct hitrace__send_choice *choice,
                               const struct hitrace__query *query,
                               double sample, bool follow) {
  *choice = (struct hitrace__send_choice){
      .query = *query, .sample = sample, .follow = follow};
  if (!copy_texts(choice)) return false;
  choice->scope = choice->query;
  choice->scope.by_duration = choice->scope.failed = false;
  if (follow) return true;
  struct hitrace__choice **choices = choice->choices;
  if (looks_for_outliers(choice)) {
    choices[BY_QUERY] = hitrace__choice_new(&choice->query);
    if (choices[BY_QUERY] == NULL) return false;
  }
  if (sample > 0 && !hitrace__query_is_empty(&choice->scope)) {
    choices[BY_SCOPE] = hitrace__choice_new(&choice->scope);
    if (choices[BY_SCOPE] == NULL) return false;
  }
  return true;
}

void hitrace__send_choice_free(struct hitrace__send_choice *choice) {
  for (int i = 0; i < CHOICES; i++) hitrace__choice_free(choice->choices[i]);
  free(choice->texts);
}

bool hitrace__send_choice_needs_survey(
    const struct hitrace__send_choice *choice) {
  return choice->choices[BY_QUERY] != NULL || choice->choices[BY_SCOPE] != NULL;
}

void hitrace__send_choice_survey(struct hitrace__send_choice *choice,
                                 const struct hitrace__event *event) {
  for (int i = 0; i < CHOICES; i++) {
    if (choice->choices[i] == NULL) continue;
    hitrace__choice_take(choice->choices[i], event);
  }
}

bool hitrace__send_choice_finish(struct hitrace__send_choice *choice) {
  for (int i = 0; i < CHOICES; i++) {
    if (choice->choices[i] == NULL) continue;
    choice->chosen[i] = hitrace__choice_finish(choice->choices[i]);
    if (choice->chosen[i] == NULL) return false;
  }
  return true;
}

void hitrace__put_why_none(struct hitrace__output *out,
                           const struct hitrace__send_choice *choice) {
  const int widest = choice->sample > 0 ? BY_SCOPE : BY_QUERY;
  const struct hitrace__map *chosen = choice->chosen[widest];
  if (chosen != NULL && chosen->count == 0) {
    hitrace__put_no_match(out, choice->choices[widest]);
  }
}

static bool has(const struct hitrace__map *chosen, uint64_t chain) {
  return chosen != NULL && hitrace__map_get(chosen, chain, 0) != NULL;
}

enum hitrace__verdict hitrace__verdict_on(
    const struct hitrace__send_choice *choice, uint64_t chain) {
  const bool is_sampled = hitrace__is_sampled(choice->sample, chain);
  if (is_sampled && hitrace__query_is_empty(&choice->scope)) {
    return HITRACE__SEND;
  }
  if (choice->follow) {
    return is_sampled || looks_for_outliers(choice) ? HITRACE__UNDECIDED
                                                    : HITRACE__LEAVE;
  }
  return has(choice->chosen[BY_QUERY], chain) ||
                 (is_sampled && has(choice->chosen[BY_SCOPE], chain))
             ? HITRACE__SEND
             : HITRACE__LEAVE;
}
