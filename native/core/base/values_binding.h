/* The binding named "values": common/values.h, for the variables that JS reads.
 */
#ifndef HITRACE_CORE_VALUES_BINDING_H
#define HITRACE_CORE_VALUES_BINDING_H

#include "common/text.h"

struct hitrace__values_binding {
  struct hitrace__text (*tidy)(struct hitrace__text typed);
  bool (*parse_switch)(struct hitrace__text typed, bool *out);
  struct hitrace__text (*list_of)(struct hitrace__text typed);
  bool (*next_item)(struct hitrace__text *rest, struct hitrace__text *item);
};

extern const struct hitrace__values_binding hitrace__values_table;

#endif
