#include "core/trace/slice.h"

#include "common/annotation.h"

void hitrace__move_clock_past(struct hitrace__clock *clock, uint64_t ns) {
  if (hitrace__clock_now(clock) > ns) return;
  clock->last_ns = ns + 1;
  hitrace__clock_anchor(clock);
}

uint64_t hitrace__slice_open(struct hitrace__thread *self,
                             struct hitrace__event *event, bool owns_span) {
  event->type = HITRACE__EVENT_ASYNC_BEGIN;
  event->flags =
      HITRACE__SLICE_FLAGS | (owns_span ? HITRACE__FLAG_OWNS_SPAN : 0);
  event->value = hitrace__new_slice_task(self);
  hitrace__record(self, event);
  return event->value;
}

void hitrace__slice_close(struct hitrace__thread *self,
                          struct hitrace__event *event, uint64_t task_id,
                          bool has_failed) {
  event->type = HITRACE__EVENT_ASYNC_END;
  event->flags = HITRACE__SLICE_FLAGS | (has_failed ? HITRACE__FLAG_FAILED : 0);
  event->detail = 0;
  event->value = task_id;
  hitrace__record(self, event);
}

static void record_stack(struct hitrace__thread *self,
                         struct hitrace__event event) {
  struct hitrace__text rest =
      hitrace__cut(event.fields[0].value, HITRACE__MAX_STACK_SIZE);
  struct hitrace__field piece = {.tag = HITRACE__FIELD_TEXT};
  event.fields = &piece;
  for (; rest.size != 0; event.detail++) {
    piece.value = hitrace__cut(rest, HITRACE__MAX_MESSAGE_SIZE);
    hitrace__record(self, &event);
    rest.data += piece.value.size;
    rest.size -= piece.value.size;
  }
}

void hitrace__slice_annotate(struct hitrace__thread *self,
                             struct hitrace__event *event, uint64_t task_id,
                             bool has_failed) {
  event->flags = HITRACE__SLICE_FLAGS | (has_failed ? HITRACE__FLAG_FAILED : 0);
  event->detail = 0;
  event->value = task_id;
  if (event->type != HITRACE__EVENT_STACK_PIECE) {
    hitrace__record(self, event);
  } else if (event->field_count == 1) {
    record_stack(self, *event);
  }
}
