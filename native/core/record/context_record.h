/* Writes the record that gives the events after it their id. */
#ifndef HITRACE_CORE_CONTEXT_RECORD_H
#define HITRACE_CORE_CONTEXT_RECORD_H

#include "core/record/writer.h"

/* Writes nothing if the chunk has that id already. The caller has made room. */
static inline void hitrace__put_context(struct hitrace__thread *self,
                                        struct hitrace__writer *writer,
                                        const hitrace_context *context) {
  enum { HEAD_SIZE = sizeof(struct hitrace__record_head) };
  if (context == &self->shared.current) {
    self->shared.state &= ~(uint32_t)HITRACE__UNRECORDED;
  } else {
    self->shared.state |= HITRACE__UNRECORDED;
  }
  uint64_t now[2];
  uint64_t before[2];
  memcpy(now, &context->id, sizeof now);
  memcpy(before, &writer->context.id, sizeof before);
  const bool is_same_trace =
      now[0] == before[0] &&
      context->trace_high == writer->context.trace_high &&
      context->trace_bits == writer->context.trace_bits;
  if (is_same_trace && now[1] == before[1]) return;
  writer->context = *context;

  char *const at = hitrace__writer_end(writer);
  struct hitrace__record_head head = {
      .type = HITRACE__RECORD_SPAN,
      .size = sizeof(struct hitrace__span_record)};
  if (is_same_trace) {
    memcpy(at + HEAD_SIZE, &now[1], sizeof now[1]);
  } else {
    enum { BODY_SIZE = sizeof(struct hitrace__context_record) - HEAD_SIZE };
    _Static_assert(BODY_SIZE == offsetof(hitrace_context, reserved), "layout");
    head.type = HITRACE__RECORD_CONTEXT;
    head.size = context->trace_high == 0 && context->trace_bits == 0
                    ? offsetof(struct hitrace__context_record, trace_high)
                    : sizeof(struct hitrace__context_record);
    memcpy(at + HEAD_SIZE, context, BODY_SIZE);
  }
  memcpy(at, &head, HEAD_SIZE);
  writer->published += head.size;
}

#endif
