#include "core/record/names.h"

#include <stdlib.h>

static bool define(struct hitrace__thread *self, uint32_t number,
                   struct hitrace__text text) {
  if (number == 0 || number > HITRACE__MAX_NAMES ||
      text.size > HITRACE__MAX_NAME_SIZE) {
    return false;
  }
  if (self->names == NULL) {
    self->names = calloc(1, sizeof *self->names);
    if (self->names == NULL) return false;
  }
  struct hitrace__name *name =
      realloc(self->names->numbered[number], sizeof *name + text.size);
  if (name == NULL) return false;
  name->serial = 0;
  name->offset = 0;
  name->size = (uint16_t)text.size;
  memcpy(name->bytes, text.data, text.size);
  self->names->numbered[number] = name;
  return true;
}

void hitrace__names_define(struct hitrace__text text) {
  struct hitrace__thread *self = hitrace__self();
  if (!define(self, self->shared.name, text)) self->shared.name = 0;
}

void hitrace__names_clear(struct hitrace__thread *self) {
  if (self->names == NULL) return;
  for (size_t number = 1; number <= HITRACE__MAX_NAMES; number++) {
    free(self->names->numbered[number]);
  }
  free(self->names);
  self->names = NULL;
}
