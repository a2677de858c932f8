/* Async slices that have a span and a task id of their own. */
#ifndef HITRACE_CORE_SLICE_H
#define HITRACE_CORE_SLICE_H

#include "common/slice_id.h"
#include "core/base/gate.h"
#include "core/event/event.h"
#include "core/id/ids.h"
#include "core/record/context_record.h"

enum {
  HITRACE__SLICE_FLAGS = HITRACE_LEVEL_COMMERCIAL | HITRACE__FLAG_OWN_TASK
};

static inline uint64_t hitrace__new_slice_task(struct hitrace__thread *self) {
  return hitrace__new_task_id(self) | HITRACE__DISTINCT_TASK;
}

/* Threads' clocks can differ by more than it takes to hand a slice over, and an
 * end that came before its begin would close nothing. */
void hitrace__move_clock_past(struct hitrace__clock *clock, uint64_t ns);

/* The quick way to record a slice's event, whose name this chunk has already,
 * and whose fields are laid out and within their limits. Without a `context` it
 * must be an annotation, which needs no id and no time of its own. Fails if
 * anything more is needed; the functions below then do it. */
__attribute__((always_inline)) static inline bool hitrace__slice_append(
    struct hitrace__thread *self, const hitrace_context *context,
    struct hitrace__event_record record, struct hitrace__text fields) {
  struct hitrace__writer *writer = self->writer;
  if (writer == NULL || writer->gate != hitrace__gate()) return false;
  const size_t size = sizeof record + fields.size;
  uint64_t ns = writer->clock.last_ns;
  if (!hitrace__writer_fits(writer, sizeof(struct hitrace__context_record) +
                                        hitrace__padded(size)) ||
      (context != NULL && !hitrace__clock_estimate(&writer->clock, &ns)) ||
      ns - writer->base_ns > UINT32_MAX) {
    return false;
  }
  if (context != NULL) hitrace__put_context(self, writer, context);
  char *const at = hitrace__writer_end(writer);
  hitrace__put_event(at, record.head.type,
                     HITRACE__SLICE_FLAGS | record.head.flags, size,
                     ns - writer->base_ns,
                     record.name | (uint32_t)record.detail << 16, record.value);
  if (fields.size != 0) memcpy(at + sizeof record, fields.data, fields.size);
  writer->published += HITRACE__ONE_EVENT + hitrace__padded(size);
  hitrace__writer_publish(writer);
  return true;
}

/* Records the begin of `event`, whose name, kind (`detail`), fields and context
 * the caller has set. Returns the task id, also while recording is off. */
uint64_t hitrace__slice_open(struct hitrace__thread *self,
                             struct hitrace__event *event, bool owns_span);

/* Records the end of `event`, whose name, fields and context the caller has
 * set. */
void hitrace__slice_close(struct hitrace__thread *self,
                          struct hitrace__event *event, uint64_t task_id,
                          bool has_failed);

/* Records `event`, whose type (one of common/annotation.h), name, fields and
 * context the caller has set. A STACK_PIECE has the whole stack as its one
 * field, and becomes as many records as that takes. */
void hitrace__slice_annotate(struct hitrace__thread *self,
                             struct hitrace__event *event, uint64_t task_id,
                             bool has_failed);

/* The same for an ANNOTATION with one field, in no particular context. */
void hitrace__slice_set(struct hitrace__thread *self,
                        const struct hitrace__field *field, uint64_t task_id);

#endif
