#include "core/js/binding.h"

#include <string.h>

static struct hitrace__binding *bindings;

void hitrace__offer_binding(struct hitrace__binding *binding) {
  binding->next = bindings;
  bindings = binding;
}

const void *hitrace__addon_binding(const char *name, int version) {
  if (version != HITRACE__BINDING_VERSION) return NULL;
  for (const struct hitrace__binding *binding = bindings; binding != NULL;
       binding = binding->next) {
    if (strcmp(binding->name, name) == 0) return binding->table;
  }
  return NULL;
}
