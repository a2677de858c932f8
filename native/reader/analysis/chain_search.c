#include "reader/analysis/chain_search.h"

#include <stdlib.h>

static bool starts_with(const struct hitrace__output *hex, size_t from,
                        struct hitrace__text digits) {
  return hex->size - from >= digits.size &&
         memcmp(hex->data + from, digits.data, digits.size) == 0;
}

static bool matches(const struct hitrace__read_id *id,
                    struct hitrace__text digits, struct hitrace__output *hex) {
  hex->size = 0;
  hitrace__put_trace_id(hex, id->trace);
  if (hex->failed) return false;
  const size_t chain = hex->size - HITRACE__CHAIN_DIGITS;
  size_t unpadded = chain;
  while (unpadded < hex->size - 1 && hex->data[unpadded] == '0') unpadded++;
  /* Our own trace ids all start with zeros, which alone would match them all.
   */
  const bool by_trace = id->trace.high != 0 || digits.size > chain;
  return starts_with(hex, chain, digits) ||
         starts_with(hex, unpadded, digits) ||
         (digits.size == HITRACE__WORD_DIGITS &&
          starts_with(hex, HITRACE__WORD_DIGITS, digits)) ||
         (by_trace && starts_with(hex, 0, digits));
}

static void add(struct hitrace__found_chains *found, uint64_t chain) {
  for (size_t at = 0; at < found->count; at++) {
    if (found->chains[at] == chain) return;
  }
  found->chains[found->count++] = chain;
}

bool hitrace__find_chains(struct hitrace__reader *reader,
                          struct hitrace__text digits,
                          struct hitrace__found_chains *found) {
  struct hitrace__output hex = {0};
  uint64_t previous = UINT64_MAX;
  bool more = found->count < HITRACE__MAX_FOUND_CHAINS;
  for (int i = 0; i < HITRACE__STEP_EVENTS && more; i++) {
    const struct hitrace__event *event = hitrace__reader_next(reader);
    more = event != NULL;
    if (!more || !event->id.valid || event->id.chain == previous) continue;
    previous = event->id.chain;
    if (matches(&event->id, digits, &hex)) add(found, previous);
    more = found->count < HITRACE__MAX_FOUND_CHAINS;
  }
  free(hex.data);
  return more;
}
