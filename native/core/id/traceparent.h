/* W3C traceparent values, in headers and in the environment. */
#ifndef HITRACE_CORE_TRACEPARENT_H
#define HITRACE_CORE_TRACEPARENT_H

#include "common/text.h"
#include "core/base/thread.h"

enum {
  /* Of a chain that a request starts, or that comes from outside. */
  HITRACE__REQUEST_FLAGS = HITRACE_FLAG_INCLUDE_ASYNC | HITRACE_FLAG_NO_BE_INFO,
  HITRACE__MAX_TRACEPARENT_SIZE = 512,
};

/* Puts the sender's span in `*out`, and returns the 64-bit id of its slice. For
 * a malformed value it returns 0, and `*out` stays. */
uint64_t hitrace__traceparent_read(struct hitrace__text text,
                                   hitrace_context *out);

/* Writes the value that names the slice with `task_id` in `span`. */
void hitrace__traceparent_write(const hitrace_context *span, uint64_t task_id,
                                char out[HITRACE_TRACEPARENT_SIZE]);

#endif
