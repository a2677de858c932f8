/* Counted strings, which can hold NULs and invalid UTF-8. */
#ifndef HITRACE_CORE_TEXT_H
#define HITRACE_CORE_TEXT_H

#include <stddef.h>
#include <string.h>

enum {
  HITRACE__MAX_NAME_SIZE = 1024,
  HITRACE__MAX_MESSAGE_SIZE = 4096,
  /* Reading this far past a limit shows whether a character straddles it. */
  HITRACE__MAX_CHARACTER_SIZE = 4,
};

struct hitrace__text {
  const char *bytes;
  size_t size;
};

static inline struct hitrace__text hitrace__text_of(const char *bytes,
                                                    size_t size) {
  const struct hitrace__text text = {bytes, size};
  return text;
}

/* NULL counts as empty. */
static inline struct hitrace__text hitrace__c_string(const char *string) {
  if (string == NULL) return hitrace__text_of("", 0);
  return hitrace__text_of(string, strlen(string));
}

/* The longest start of `text` that fits `limit` and splits no character. */
static inline struct hitrace__text hitrace__cut(struct hitrace__text text,
                                                size_t limit) {
  if (text.size <= limit) return text;
  for (size_t back = 0; back < HITRACE__MAX_CHARACTER_SIZE && back <= limit;
       back++) {
    if ((text.bytes[limit - back] & 0xc0) != 0x80) {
      return hitrace__text_of(text.bytes, limit - back);
    }
  }
  return hitrace__text_of(text.bytes, limit);
}

/* Copies as much as fits into `out`, and ends it with a NUL. */
static inline void hitrace__copy_string(char *out, size_t size,
                                        const char *string) {
  const struct hitrace__text text =
      hitrace__cut(hitrace__c_string(string), size - 1);
  memcpy(out, text.bytes, text.size);
  out[text.size] = '\0';
}

#endif
