#include "reader/chain_search.h"

#include <stdlib.h>

enum { CHAIN_DIGITS = 15, WORD_DIGITS = 16 };

static bool starts_with(const struct hitrace__output *hex, size_t from,
                        struct hitrace__text digits) {
  return hex->size - from >= digits.size &&
         memcmp(hex->data + from, digits.data, digits.size) == 0;
}

static bool matches(const struct hitrace__read_id *id,
                    struct hitrace__text digits, struct hitrace__output *hex) {
  hex->size = 0;
  hitrace__put_hex(hex, id->trace.high, WORD_DIGITS);
  hitrace__put_hex(hex, id->trace.low, WORD_DIGITS);
  if (hex->failed) return false;
  const size_t chain = hex->size - CHAIN_DIGITS;
  size_t unpadded = chain;
  while (unpadded < hex->size - 1 && hex->data[unpadded] == '0') unpadded++;
  /* Our own trace ids all start with zeros, which alone would match them all.
   */
  const bool by_trace = id->trace.high != 0 || digits.size > chain;
  return starts_with(hex, chain, digits) ||
         starts_with(hex, unpadded, digits) ||
         (digits.size == WORD_DIGITS &&
          starts_with(hex, WORD_DIGITS, digits)) ||
         (by_trace && starts_with(hex, 0, digits));
}

size_t hitrace__find_chains(struct hitrace__reader *reader,
                            struct hitrace__text digits, uint64_t *chains,
                            size_t limit) {
  struct hitrace__output hex = {0};
  uint64_t previous = UINT64_MAX;
  size_t count = 0;
  const struct hitrace__event *event = NULL;
  while (count < limit && (event = hitrace__reader_next(reader)) != NULL) {
    const struct hitrace__read_id *id = &event->id;
    if (!id->valid || id->chain == previous) continue;
    previous = id->chain;
    if (!matches(id, digits, &hex)) continue;
    size_t at = 0;
    while (at < count && chains[at] != id->chain) at++;
    if (at == count) chains[count++] = id->chain;
  }
  free(hex.data);
  return count;
}
