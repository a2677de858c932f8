#include "core/id/ids.h"

#include "common/format.h"
#include "core/os/os.h"

/* Far above the task ids that programs count up to themselves. */
#define FIRST_TASK_ID UINT64_C(1000000000000000)
enum { TASK_IDS_PER_BLOCK = 4096 };

static uint64_t process_key;
static _Atomic uint32_t span_count;
static _Atomic uint64_t next_task_block = FIRST_TASK_ID;

void hitrace__ids_reseed(void) {
  process_key = hitrace__os_random();
  hitrace__self()->random = 0;
}

uint64_t hitrace__process_key(void) { return process_key; }

uint64_t hitrace__new_chain_id(struct hitrace__thread *self) {
  if (self->random == 0) self->random = hitrace__os_random();
  for (;;) {
    self->random += UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t chain = hitrace__mix(self->random) >> 4;
    if (chain >> 56 != 0) return chain;
  }
}

/* A bijection on 26 bits that differs by process, so that two processes in one
 * chain do not run through the same spans. */
static uint32_t permute(uint32_t count) {
  uint32_t bits = (count + (uint32_t)process_key) & HITRACE__SPAN_MASK;
  bits = bits * 0x2c9277bU & HITRACE__SPAN_MASK;
  bits ^= bits >> 13 ^ (uint32_t)(process_key >> 38);
  bits = bits * 0x1b873b5U & HITRACE__SPAN_MASK;
  return bits ^ bits >> 14;
}

uint32_t hitrace__new_span_id(uint32_t parent) {
  for (;;) {
    const uint32_t span = permute(
        atomic_fetch_add_explicit(&span_count, 1, memory_order_relaxed));
    if (span != 0 && span != parent) return span;
  }
}

bool hitrace__descend(hitrace_context *context) {
  HiTraceId *id = &context->id;
  if (!id->valid || (id->flags & HITRACE_FLAG_DONOT_CREATE_SPAN)) return false;
  id->parentSpanId = id->spanId;
  id->spanId = hitrace__new_span_id(id->parentSpanId);
  return true;
}

uint64_t hitrace__new_task_id(struct hitrace__thread *self) {
  if (self->next_task_id % TASK_IDS_PER_BLOCK == 0) {
    self->next_task_id = atomic_fetch_add_explicit(
        &next_task_block, TASK_IDS_PER_BLOCK, memory_order_relaxed);
  }
  return self->next_task_id++;
}

_Static_assert(FIRST_TASK_ID % TASK_IDS_PER_BLOCK == 0, "whole blocks");
