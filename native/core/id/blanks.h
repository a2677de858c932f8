/* The optional white space of HTTP header values. */
#ifndef HITRACE_CORE_BLANKS_H
#define HITRACE_CORE_BLANKS_H

#include <stdbool.h>

#include "common/text.h"

static inline bool hitrace__is_blank(char character) {
  return character == ' ' || character == '\t';
}

static inline struct hitrace__text hitrace__trim_blanks(
    struct hitrace__text text) {
  for (; text.size > 0 && hitrace__is_blank(*text.data); text.size--) {
    text.data++;
  }
  while (text.size > 0 && hitrace__is_blank(text.data[text.size - 1])) {
    text.size--;
  }
  return text;
}

#endif
