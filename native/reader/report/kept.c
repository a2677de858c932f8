#include "reader/report/kept.h"

#include <stdlib.h>

struct kept {
  struct hitrace__event event;
  struct hitrace__slice slice;
  char bytes[];
};

enum { TEXT_COUNT = 12 };

struct texts {
  struct hitrace__text *all[TEXT_COUNT];
};

static struct texts texts_of(struct kept *kept) {
  struct hitrace__slice *slice = &kept->slice;
  return (struct texts){{
      &kept->event.name,
      &kept->event.fields,
      &slice->begin.name,
      &slice->begin.fields,
      &slice->name,
      &slice->attributes,
      &slice->events,
      &slice->links,
      &slice->error,
      &slice->error_type,
      &slice->stack,
      &slice->cancel_reason,
  }};
}

struct hitrace__event *hitrace__keep(const struct hitrace__event *event) {
  struct kept original = {.event = *event};
  if (event->slice != NULL) original.slice = *event->slice;
  size_t size = sizeof original;
  struct texts texts = texts_of(&original);
  for (size_t at = 0; at < TEXT_COUNT; at++) size += texts.all[at]->size;

  struct kept *kept = malloc(size);
  if (kept == NULL) return NULL;
  *kept = original;
  kept->slice.enclosing = NULL;
  kept->slice.begin.slice = &kept->slice;
  if (event->slice != NULL) kept->event.slice = &kept->slice;
  char *next = kept->bytes;
  texts = texts_of(kept);
  for (size_t at = 0; at < TEXT_COUNT; at++) {
    struct hitrace__text *text = texts.all[at];
    if (text->size != 0) memcpy(next, text->data, text->size);
    text->data = next;
    next += text->size;
  }
  return &kept->event;
}

bool hitrace__keep_row(struct hitrace__array *kept, struct hitrace__row *row,
                       const struct hitrace__event *event) {
  if (row == NULL) return true;
  void **copy = hitrace__array_push(kept, sizeof *copy);
  if (copy == NULL) return false;
  *copy = hitrace__keep(event);
  row->user = (uintptr_t)*copy;
  return *copy != NULL;
}

void hitrace__free_kept(struct hitrace__array *kept) {
  void **copies = kept->items;
  for (size_t at = 0; at < kept->count; at++) free(copies[at]);
  free(copies);
}
