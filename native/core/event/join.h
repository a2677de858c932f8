/* Gets a thread its writer in the present recording. */
#ifndef HITRACE_CORE_JOIN_H
#define HITRACE_CORE_JOIN_H

#include "core/base/gate.h"
#include "core/record/writer.h"

/* Takes the recorder's lock. NULL if nothing is being recorded. */
struct hitrace__writer *hitrace__join_recording(struct hitrace__thread *self);

static inline struct hitrace__writer *hitrace__find_writer(
    struct hitrace__thread *self) {
  const uint32_t gate = hitrace__gate();
  if (gate == 0) return NULL;
  struct hitrace__writer *writer = self->writer;
  return writer != NULL && writer->gate == gate ? writer
                                                : hitrace__join_recording(self);
}

#endif
