/* The thread's current id. Looking at it can make a span, and record that. */
#ifndef HITRACE_CORE_CURRENT_H
#define HITRACE_CORE_CURRENT_H

#include "core/id/frames.h"

/* The current context. Makes its span if that is due. */
const hitrace_context *hitrace__current(struct hitrace__thread *self);

void hitrace__set_current(struct hitrace__thread *self,
                          const hitrace_context *context);

/* As hitrace__set_current(), and a span that was due is due again. */
void hitrace__restore_current(struct hitrace__thread *self,
                              const hitrace_context *context,
                              uint32_t former_state);

/* Gives `id` the current trace id if it is of the current chain. */
hitrace_context hitrace__context_of(struct hitrace__thread *self,
                                    const HiTraceId *id);

/* Notes the parent of a new span, which may never hold an event. */
void hitrace__record_span(struct hitrace__thread *self,
                          const hitrace_context *span);

#endif
