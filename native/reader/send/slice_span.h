/* Makes a span of a slice, by OpenTelemetry's semantic conventions. */
#ifndef HITRACE_READER_SLICE_SPAN_H
#define HITRACE_READER_SLICE_SPAN_H

#include "reader/analysis/deaths.h"
#include "reader/send/send_span.h"

/* What the slice itself does not show. Zero is nothing. */
struct hitrace__slice_fate {
  bool hangs; /* it is still open, and has been for too long */
  const struct hitrace__death *death; /* if it killed its process */
};

struct hitrace__span_link {
  struct hitrace__trace_id trace;
  uint64_t id; /* 0 for no link */
};

/* `end` closes the slice. Returns NULL when out of memory. */
struct hitrace__span *hitrace__span_of_slice(
    struct hitrace__span_maker *maker, const struct hitrace__event *end,
    const struct hitrace__slice_fate *fate);

/* To the span of `slice`. Returns false when out of memory. */
bool hitrace__add_link(struct hitrace__span_maker *maker,
                       struct hitrace__span *span,
                       const struct hitrace__slice *slice,
                       struct hitrace__span_link to);

#endif
