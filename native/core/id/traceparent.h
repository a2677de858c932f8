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

/* As hitrace_traceparent_parse(). Returns whether `text` was valid. */
bool hitrace__traceparent_join(struct hitrace__text text, hitrace_context *out);

/* Writes the value that names the slice with `task_id` in `span`. */
void hitrace__traceparent_write(const hitrace_context *span, uint64_t task_id,
                                char out[HITRACE_TRACEPARENT_SIZE]);

/* Puts the main thread in the chain that TRACEPARENT names. Only the first call
 * from that thread does anything. */
void hitrace__inherit_chain(void);
/* The 64-bit parent id that TRACEPARENT held. */
uint64_t hitrace__inherited_parent(void);

#endif
