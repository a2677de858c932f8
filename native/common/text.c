#include "common/text.h"

#include "common/format.h"

uint64_t hitrace__text_hash(struct hitrace__text text) {
  uint64_t hash = hitrace__mix(text.size);
  uint64_t word = 0;
  size_t at = 0;
  for (; text.size - at >= sizeof word; at += sizeof word) {
    memcpy(&word, text.data + at, sizeof word);
    hash = hitrace__mix(hash ^ word);
  }
  for (word = 0; at < text.size; at++) {
    word = word << 8 | (unsigned char)text.data[at];
  }
  return hitrace__mix(hash ^ word);
}
