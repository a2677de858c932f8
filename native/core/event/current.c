#include "core/event/current.h"

#include "core/capture/recorder.h"
#include "core/event/join.h"
#include "core/id/ids.h"
#include "core/record/context_record.h"

void hitrace__record_span(struct hitrace__thread *self,
                          const hitrace_context *span) {
  struct hitrace__writer *writer = hitrace__find_writer(self);
  if (writer == NULL) return;
  if (hitrace__writer_fits(writer, sizeof(struct hitrace__context_record)) ||
      hitrace__recorder_next_chunk(writer,
                                   hitrace__clock_now(&writer->clock))) {
    hitrace__put_context(self, writer, span);
    hitrace__writer_publish(writer);
  }
}

const hitrace_context *hitrace__current(struct hitrace__thread *self) {
  struct hitrace__shared *shared = &self->shared;
  hitrace__pull(self);
  if (shared->state & HITRACE__SPAN_DUE) {
    shared->state &= ~(uint32_t)HITRACE__SPAN_DUE;
    if (hitrace__descend(&shared->current)) {
      shared->state |= HITRACE__CHANGED | HITRACE__UNRECORDED;
      hitrace__record_span(self, &shared->current);
      hitrace__push_span(self);
    }
  }
  return &shared->current;
}

void hitrace__restore_current(struct hitrace__thread *self,
                              const hitrace_context *context,
                              uint32_t former_state) {
  static const hitrace_context none;
  struct hitrace__shared *shared = &self->shared;
  const hitrace_context next =
      context != NULL && context->id.valid ? *context : none;
  hitrace__pull(self);
  shared->current = next;
  shared->state = (shared->state & HITRACE__ENDED) | HITRACE__CHANGED |
                  HITRACE__UNRECORDED | (former_state & HITRACE__SPAN_DUE);
  hitrace__push_id(self);
}

void hitrace__set_current(struct hitrace__thread *self,
                          const hitrace_context *context) {
  hitrace__restore_current(self, context, 0);
}

hitrace_context hitrace__context_of(struct hitrace__thread *self,
                                    const HiTraceId *id) {
  hitrace_context context = {.id = *id};
  if (id->chainId == hitrace__pull(self)->id.chainId) {
    context = self->shared.current;
    context.id = *id;
  }
  return context;
}

hitrace_context hitrace_context_save(void) {
  return *hitrace__current(hitrace__self());
}

void hitrace_context_restore(const hitrace_context *context) {
  hitrace__set_current(hitrace__self(), context);
}
