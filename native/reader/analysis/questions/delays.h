/* Which chains each stall delayed. */
#ifndef HITRACE_READER_DELAYS_H
#define HITRACE_READER_DELAYS_H

#include "reader/analysis/chains.h"
#include "reader/analysis/stalls.h"
#include "reader/stream/reader.h"

/* Call it after hitrace__chains_finish. Finishes and groups the stalls, with
 * their delays. If the reader chooses chains, only the stalls that were in one
 * of those, or delayed one, remain. */
void hitrace__stalls_with_delays(struct hitrace__stalls *stalls,
                                 const struct hitrace__chains *chains,
                                 const struct hitrace__reader *reader);

#endif
