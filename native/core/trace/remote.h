/* Joins a chain from another process, and lets another process join ours. */
#ifndef HITRACE_CORE_REMOTE_H
#define HITRACE_CORE_REMOTE_H

#include "core/id/traceparent.h"

/* As hitrace_traceparent_parse(). Returns whether `text` was valid. */
bool hitrace__traceparent_join(struct hitrace__text text, hitrace_context *out);

/* Puts the main thread in the chain that TRACEPARENT names. Only the first call
 * from that thread does anything. */
void hitrace__inherit_chain(void);
/* The 64-bit parent id that TRACEPARENT held. */
uint64_t hitrace__inherited_parent(void);

#endif
