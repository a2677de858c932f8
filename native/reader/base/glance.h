/* A hash that costs the same few instructions for any text, as it looks only at
 * both ends. It suits a cache in front of a table, where a clash is no harm. */
#ifndef HITRACE_READER_GLANCE_H
#define HITRACE_READER_GLANCE_H

#include "common/text.h"

/* Returns a number below 2 to the power of `bits`. */
static inline size_t hitrace__glance(struct hitrace__text text, int bits) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  uint64_t head = 0;
  uint64_t tail = 0;
  if (text.size >= sizeof head) {
    memcpy(&head, bytes, sizeof head);
    memcpy(&tail, bytes + text.size - sizeof tail, sizeof tail);
  } else if (text.size != 0) {
    head = bytes[0] | (uint64_t)bytes[text.size / 2] << 8;
    tail = bytes[text.size - 1];
  }
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t mixed = (head + text.size) * odd + tail;
  return (mixed ^ mixed >> 32) * odd >> (64 - bits);
}

#endif
