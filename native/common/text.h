/* Counted strings, which can hold NULs and invalid UTF-8. */
#ifndef HITRACE_COMMON_TEXT_H
#define HITRACE_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
  HITRACE__MAX_NAME_SIZE = 1024,
  HITRACE__MAX_MESSAGE_SIZE = 4096,
  /* Reading this far past a limit shows whether a character straddles it. */
  HITRACE__MAX_CHARACTER_SIZE = 4,
};

struct hitrace__text {
  const char *data; /* can be NULL when `size` is 0 */
  size_t size;
};

static inline struct hitrace__text hitrace__text_at(const char *data,
                                                    size_t size) {
  const struct hitrace__text text = {data, size};
  return text;
}

/* NULL counts as empty. */
static inline struct hitrace__text hitrace__text_of(const char *string) {
  if (string == NULL) return hitrace__text_at("", 0);
  return hitrace__text_at(string, strlen(string));
}

static inline bool hitrace__text_equal(struct hitrace__text a,
                                       struct hitrace__text b) {
  return a.size == b.size &&
         (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

uint64_t hitrace__text_hash(struct hitrace__text text);

/* The longest start of `text` that fits `limit` and splits no character. */
static inline struct hitrace__text hitrace__cut(struct hitrace__text text,
                                                size_t limit) {
  if (text.size <= limit) return text;
  for (size_t back = 0; back < HITRACE__MAX_CHARACTER_SIZE && back <= limit;
       back++) {
    if ((text.data[limit - back] & 0xc0) != 0x80) {
      return hitrace__text_at(text.data, limit - back);
    }
  }
  return hitrace__text_at(text.data, limit);
}

/* Copies as much as fits into `out`, and ends it with a NUL. */
static inline void hitrace__copy_string(char *out, size_t size,
                                        const char *string) {
  const struct hitrace__text text =
      hitrace__cut(hitrace__text_of(string), size - 1);
  memcpy(out, text.data, text.size);
  out[text.size] = '\0';
}

#endif
