/* Beginning and ending chains, for callers whose text is counted. */
#ifndef HITRACE_CORE_CHAIN_H
#define HITRACE_CORE_CHAIN_H

#include "common/text.h"
#include "core/base/thread.h"

/* A new chain, whose begin is logged. The current id stays. */
hitrace_context hitrace__chain_make(struct hitrace__thread *self,
                                    struct hitrace__text name, unsigned flags);

/* Makes a new chain current, whatever was before. `flags` is 0 to 127. */
void hitrace__chain_start(struct hitrace__thread *self,
                          struct hitrace__text name, unsigned flags);

/* As OH_HiTrace_BeginChain(). Returns whether a chain began. */
bool hitrace__chain_begin(struct hitrace__thread *self,
                          struct hitrace__text name, int flags);

/* A recorded child of the current span, which stays current. */
hitrace_context hitrace__create_span(struct hitrace__thread *self);

void hitrace__tracepoint(HiTrace_Communication_Mode mode,
                         HiTrace_Tracepoint_Type type,
                         const hitrace_context *context,
                         struct hitrace__text message);

#endif
