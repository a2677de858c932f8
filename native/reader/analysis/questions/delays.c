#include "reader/analysis/questions/delays.h"

void hitrace__stalls_with_delays(struct hitrace__stalls *stalls,
                                 const struct hitrace__chains *chains,
                                 const struct hitrace__reader *reader) {
  hitrace__stalls_finish(stalls);
  struct hitrace__stall *list = stalls->list.items;
  size_t kept = 0;
  for (size_t at = 0; at < stalls->list.count; at++) {
    struct hitrace__stall stall = list[at];
    const struct hitrace__delay delay =
        hitrace__chains_delay(chains, stall.process, stall.tid, stall.start_ns);
    stall.delayed_chains = delay.chains;
    stall.delayed_ns = delay.ns;
    if (delay.chains != 0 || hitrace__reader_wants(reader, stall.chain)) {
      list[kept++] = stall;
    }
  }
  stalls->list.count = kept;
  if (hitrace__reader_chooses_chains(reader)) stalls->count = kept;
  hitrace__stalls_group(stalls);
}
