/* Bytes from a recording. They can hold NULs and need not be valid UTF-8, so
 * they go out only through escape.h. */
#ifndef HITRACE_READER_TEXT_H
#define HITRACE_READER_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct hitrace__text {
  const char *data; /* can be NULL when `size` is 0 */
  size_t size;
};

static inline struct hitrace__text hitrace__text_of(const char *string) {
  const struct hitrace__text text = {string, strlen(string)};
  return text;
}

static inline bool hitrace__text_equal(struct hitrace__text a,
                                       struct hitrace__text b) {
  return a.size == b.size &&
         (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

uint64_t hitrace__text_hash(struct hitrace__text text);

#endif
