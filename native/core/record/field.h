/* An event's optional parts, as their writer gives them. */
#ifndef HITRACE_CORE_FIELD_H
#define HITRACE_CORE_FIELD_H

#include <stdint.h>

#include "common/text.h"

struct hitrace__field {
  uint8_t tag;              /* a hitrace__field_tag */
  struct hitrace__text key; /* of an attribute; else empty */
  struct hitrace__text value;
};

#endif
