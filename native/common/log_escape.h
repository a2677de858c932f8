/* What keeps a program's text from forging a line or an id. All inline, so that
 * the reader can print a recorded line by the same rules. */
#ifndef HITRACE_CORE_LOG_ESCAPE_H
#define HITRACE_CORE_LOG_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HITRACE__CHAIN_DIGITS = 15 };

/* Returns the size of the character at `text`, or 0 if it is not UTF-8. */
static inline size_t hitrace__decode_utf8(const char *text, size_t left,
                                          uint32_t *code) {
  const uint8_t lead = (uint8_t)text[0];
  *code = lead;
  if (lead < 0x80) return 1;
  const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || size > left) return 0;

  *code &= 0x7fU >> size;
  for (size_t at = 1; at < size; at++) {
    if ((text[at] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (text[at] & 0x3fU);
  }
  const bool is_overlong = *code < (size == 4 ? 0x10000U : 0x800U) && size > 2;
  const bool is_surrogate = *code >> 11 == 0xd800 >> 11;
  return is_overlong || is_surrogate || *code > 0x10ffff ? 0 : size;
}

/* Controls, line separators, and what reorders the text after it. */
static inline bool hitrace__disturbs_a_line(uint32_t code) {
  return code < ' ' || (code >= 0x7f && code < 0xa0) ||
         (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

/* Whether `text` starts as an id prefix does. Its `[` is then written \x5b. */
static inline bool hitrace__mimics_prefix(const char *text, size_t left) {
  static const char digits[] = "0123456789abcdefABCDEF";
  if (left <= HITRACE__CHAIN_DIGITS || text[0] != '[') return false;
  for (size_t at = 1; at <= HITRACE__CHAIN_DIGITS; at++) {
    if (memchr(digits, text[at], sizeof digits - 1) == NULL) return false;
  }
  return true;
}

/* In a message of hitrace's own, how much needs no escape: a tracepoint's
 * "<MODE,TYPE,[", which a true id follows. */
static inline size_t hitrace__own_words_size(const char *message, size_t size) {
  const char *bracket = size != 0 && message[0] == '<'
                            ? (const char *)memchr(message, '[', size)
                            : NULL;
  return bracket != NULL ? (size_t)(bracket - message) + 1 : 0;
}

#endif
