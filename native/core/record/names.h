/* Names that JS has numbered, so that a marker need not pass its string. */
#ifndef HITRACE_CORE_NAMES_H
#define HITRACE_CORE_NAMES_H

#include "common/text.h"
#include "core/base/thread.h"

/* js/core/names.js uses the numbers from 1 up to this. */
enum { HITRACE__MAX_NAMES = 2048 };

struct hitrace__name {
  /* The writer's `serial` when `offset` was where its chunk had this name. */
  uint64_t serial;
  uint16_t offset;
  uint16_t size;
  char bytes[];
};

struct hitrace__names {
  struct hitrace__name *numbered[HITRACE__MAX_NAMES + 1];
};

/* Gives the number in the shared `name` a new meaning on this thread. For lack
 * of memory it sets `name` to 0. The caller sees to hitrace__names_clear(). */
void hitrace__names_define(struct hitrace__text text);
void hitrace__names_clear(struct hitrace__thread *self);

static inline struct hitrace__name *hitrace__numbered_name(
    const struct hitrace__thread *self, uint32_t number) {
  return self->names != NULL && number <= HITRACE__MAX_NAMES
             ? self->names->numbered[number]
             : NULL;
}

#endif
