/* What the markers of <hitrace/trace.h> share with the other sync slices. */
#ifndef HITRACE_CORE_METER_H
#define HITRACE_CORE_METER_H

#include "common/format.h"
#include "core/base/thread.h"

/* Whether to record a marker. An END goes with its BEGIN when that was filtered
 * out, whatever its own level, or it would close the slice around it. */
static inline bool hitrace__passes_level(struct hitrace__thread *self,
                                         unsigned type, unsigned level,
                                         unsigned min_level) {
  const bool passes = level >= min_level;
  const uint64_t filtered = self->filtered_begins;
  if (type == HITRACE__EVENT_BEGIN && (filtered != 0 || !passes)) {
    self->filtered_begins = filtered << 1 | !passes;
  } else if (type == HITRACE__EVENT_END && filtered != 0) {
    self->filtered_begins = filtered >> 1;
    return passes && !(filtered & 1);
  }
  return passes;
}

/* Ends a sync slice that was begun with no regard to levels. */
void hitrace__record_end(struct hitrace__thread *self);

#endif
