#ifndef HITRACE_READER_CHAIN_SEARCH_H
#define HITRACE_READER_CHAIN_SEARCH_H

#include "reader/reader.h"

/* Reads on until it has found `limit` chains whose id, with or without leading
 * zeros, or whose trace id starts with the lower-case hex `digits`. Returns how
 * many it stored in `chains`. */
size_t hitrace__find_chains(struct hitrace__reader *reader,
                            struct hitrace__text digits, uint64_t *chains,
                            size_t limit);

#endif
