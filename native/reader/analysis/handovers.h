/* Pairs the two ends of a hand-over, for formats that draw arrows. */
#ifndef HITRACE_READER_HANDOVERS_H
#define HITRACE_READER_HANDOVERS_H

#include "reader/base/recent.h"
#include "reader/model/event.h"

struct hitrace__moment {
  const struct hitrace__thread *thread;
  int64_t time_ns;
};

struct hitrace__handovers {
  struct hitrace__recent starts;
  bool failed; /* out of memory */
};

void hitrace__handovers_init(struct hitrace__handovers *handovers);
void hitrace__handovers_free(struct hitrace__handovers *handovers);

/* Give it every event. If this one takes over from another thread, returns
 * where from, good until the next call. Otherwise NULL. */
const struct hitrace__moment *hitrace__follow_handovers(
    struct hitrace__handovers *handovers, const struct hitrace__event *event);

#endif
