/* Where new chain, span and task ids come from. */
#ifndef HITRACE_CORE_IDS_H
#define HITRACE_CORE_IDS_H

#include <stdint.h>

#include "core/base/thread.h"

enum { HITRACE__ALL_FLAGS = 127, HITRACE__SPAN_MASK = (1 << 26) - 1 };

/* Call at start-up, and in the child of a fork. */
void hitrace__ids_reseed(void);

uint64_t hitrace__process_key(void);
/* 60 random bits whose top hex digit is not 0. */
uint64_t hitrace__new_chain_id(struct hitrace__thread *self);
/* Not 0, not `parent`, and not repeated until all 26-bit values are used. */
uint32_t hitrace__new_span_id(uint32_t parent);
/* Unique in the process, and exact as a JS number. */
uint64_t hitrace__new_task_id(struct hitrace__thread *self);

/* Turns `context` into a new child span, and returns whether its flags allowed
 * one. The caller records the span, with an event or hitrace__record_span(). */
bool hitrace__descend(hitrace_context *context);

#endif
