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

/* Keys and values are mostly a few bytes, for which a call costs the most. */
static inline char *put_short(char *to, struct hitrace__text text) {
  size_t at = 0;
  for (; at + sizeof(uint32_t) <= text.size; at += sizeof(uint32_t)) {
    memcpy(to + at, text.data + at, sizeof(uint32_t));
  }
  for (; at < text.size; at++) to[at] = text.data[at];
  return to + at;
}

void hitrace__slice_set(struct hitrace__thread *self,
                        const struct hitrace__field *field, uint64_t task_id) {
  static const hitrace_context no_chain;
  const struct hitrace__field_head head = {field->tag, (uint8_t)field->key.size,
                                           (uint16_t)field->value.size};
  char laid_out[sizeof head + UINT8_MAX];
  const size_t size = sizeof head + field->key.size + field->value.size;
  if (size <= sizeof laid_out) {
    memcpy(laid_out, &head, sizeof head);
    put_short(put_short(laid_out + sizeof head, field->key), field->value);
    const struct hitrace__event_record record = {
        .head.type = HITRACE__EVENT_ANNOTATION, .value = task_id};
    if (hitrace__slice_append(self, NULL, record,
                              hitrace__text_at(laid_out, size))) {
      return;
    }
  }
  struct hitrace__event event = {.type = HITRACE__EVENT_ANNOTATION,
                                 .fields = field,
                                 .field_count = 1,
                                 .context = &no_chain};
  hitrace__slice_annotate(self, &event, task_id, false);
}
