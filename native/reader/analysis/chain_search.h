#ifndef HITRACE_READER_CHAIN_SEARCH_H
#define HITRACE_READER_CHAIN_SEARCH_H

#include "reader/stream/reader.h"

enum { HITRACE__MAX_FOUND_CHAINS = 6 };

/* Zero is empty. */
struct hitrace__found_chains {
  uint64_t chains[HITRACE__MAX_FOUND_CHAINS];
  size_t count;
};

/* Reads a step, and adds the chains whose id, with or without leading zeros, or
 * whose trace id starts with the lower-case hex `digits`. Returns false when
 * the recording has ended or `found` is full. */
bool hitrace__find_chains(struct hitrace__reader *reader,
                          struct hitrace__text digits,
                          struct hitrace__found_chains *found);

#endif
