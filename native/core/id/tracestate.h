/* W3C tracestate values, which we check and pass on but never add to. */
#ifndef HITRACE_CORE_TRACESTATE_H
#define HITRACE_CORE_TRACESTATE_H

#include "common/text.h"

enum {
  /* A longer value is dropped unread. No valid one needs this much. */
  HITRACE__MAX_TRACESTATE_INPUT = 20 * 1024,
  HITRACE__MAX_TRACESTATE_SIZE = 4096,
};

/* The binding named "tracestate". */
struct hitrace__tracestate_binding {
  size_t (*clean)(struct hitrace__text text, char *out);
};
extern const struct hitrace__tracestate_binding hitrace__tracestate_table;

/* Writes the members of `text` to `out`, in order and with only commas between
 * them, and returns their size. Whole members are left out to make them fit.
 * Returns 0 if there are none, or if `text` is malformed. Writes no NUL. */
size_t hitrace__tracestate_clean(struct hitrace__text text,
                                 char out[HITRACE__MAX_TRACESTATE_SIZE]);

#endif
