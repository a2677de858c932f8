#include "core/trace/slice.h"

#include "core/id/ids.h"

enum { SLICE_FLAGS = HITRACE_LEVEL_COMMERCIAL | HITRACE__FLAG_OWN_TASK };

uint64_t hitrace__slice_open(struct hitrace__thread *self,
                             struct hitrace__event *event, bool owns_span) {
  event->type = HITRACE__EVENT_ASYNC_BEGIN;
  event->flags = SLICE_FLAGS | (owns_span ? HITRACE__FLAG_OWNS_SPAN : 0);
  event->value = hitrace__new_task_id(self);
  hitrace__record(self, event);
  return event->value;
}

void hitrace__slice_close(struct hitrace__thread *self,
                          struct hitrace__event *event, uint64_t task_id,
                          bool has_failed) {
  event->type = HITRACE__EVENT_ASYNC_END;
  event->flags = SLICE_FLAGS | (has_failed ? HITRACE__FLAG_FAILED : 0);
  event->detail = 0;
  event->value = task_id;
  hitrace__record(self, event);
}
