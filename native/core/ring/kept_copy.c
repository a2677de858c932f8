#include "core/ring/kept_copy.h"

#include "common/annotation.h"

enum { CONTEXT, NAME, FIXED_PART, FIELDS };

static void copy_origin(struct hitrace__origin_record *origin,
                        struct hitrace__chunk_view view,
                        struct hitrace__set_up set_up) {
  const struct hitrace__chunk_header *chunk = (const void *)view.bytes;
  struct hitrace__time_record time;
  struct hitrace__thread_record thread;
  const bool has_time =
      hitrace__view_record(view, set_up.time, &time, sizeof time) != 0;
  const bool has_thread =
      hitrace__view_record(view, set_up.thread, &thread, sizeof thread) != 0;
  *origin = (struct hitrace__origin_record){
      .head = {.type = HITRACE__RECORD_ORIGIN, .size = sizeof *origin},
      .writer = chunk->writer,
      .sequence = chunk->sequence,
      .base_ns = has_time ? time.base_ns : chunk->base_ns,
      .wall_offset_ns = has_time ? time.wall_offset_ns : chunk->wall_offset_ns,
      .tid = has_thread ? thread.tid : chunk->tid,
  };
  memcpy(origin->thread_name, has_thread ? thread.name : chunk->thread_name,
         sizeof origin->thread_name);
}

static size_t copy_context(struct hitrace__context_record *context,
                           struct hitrace__chunk_view view,
                           struct hitrace__set_up set_up) {
  struct hitrace__span_record span;
  const size_t size =
      hitrace__view_record(view, set_up.context, context, sizeof *context);
  if (hitrace__view_record(view, set_up.span, &span, sizeof span) != 0)
    context->id[1] = span.word;
  return context->id[0] != 0 && size <= sizeof *context ? size : 0;
}

static struct hitrace__text name_record(
    struct hitrace__chunk_view view,
    const struct hitrace__event_record *event) {
  struct hitrace__record_head head;
  const uint32_t size =
      hitrace__view_record(view, event->name, &head, sizeof head);
  return hitrace__text_at(view.bytes + (size != 0 ? event->name : 0), size);
}

/* The fields that a BEGIN shares with an earlier one, or none. */
static struct hitrace__text shared_fields(
    struct hitrace__chunk_view view,
    const struct hitrace__event_record *event) {
  const size_t fixed = hitrace__event_size(HITRACE__EVENT_BEGIN);
  const uint32_t offset = event->detail - HITRACE__SHARES_FIELDS;
  struct hitrace__record_head head;
  if (event->head.type != HITRACE__EVENT_BEGIN ||
      !(event->detail & HITRACE__SHARES_FIELDS) ||
      hitrace__view_record(view, offset, &head, sizeof head) <= fixed) {
    return hitrace__text_of("");
  }
  return hitrace__text_at(view.bytes + offset + fixed, head.size - fixed);
}

void hitrace__copy_event(struct hitrace__kept_copy *copy,
                         struct hitrace__chunk_view view, uint32_t offset,
                         struct hitrace__set_up set_up) {
  struct hitrace__event_record *event = &copy->event;
  const size_t size = hitrace__view_record(view, offset, event, sizeof *event);
  const size_t fixed = size < sizeof *event ? size : sizeof *event;
  copy_origin(&copy->origin, view, set_up);
  copy->offset = offset;
  copy->time_ns = copy->origin.base_ns + event->offset_ns;
  copy->value = event->value;
  copy->is_unique = (event->head.flags &
                     (HITRACE__FLAG_OWN_TASK | HITRACE__FLAG_TRACEPOINT)) ==
                    HITRACE__FLAG_OWN_TASK;

  struct hitrace__text *parts = copy->parts;
  parts[CONTEXT] = hitrace__text_at((const char *)&copy->context,
                                    copy_context(&copy->context, view, set_up));
  parts[NAME] = name_record(view, event);
  parts[FIXED_PART] = hitrace__text_at((const char *)event, fixed);
  parts[FIELDS] = hitrace__text_at(view.bytes + offset + fixed, size - fixed);
  const struct hitrace__text shared = shared_fields(view, event);
  if (shared.size != 0 && size == hitrace__event_size(HITRACE__EVENT_BEGIN)) {
    parts[FIELDS] = shared;
    event->head.size += shared.size;
    event->detail = 0;
  }
  if (event->name != 0)
    event->name =
        (uint16_t)(sizeof(struct hitrace__chunk_header) + parts[CONTEXT].size);
}

size_t hitrace__kept_size(struct hitrace__chunk_view view, uint32_t offset) {
  struct hitrace__event_record event;
  const size_t size = hitrace__view_record(view, offset, &event, sizeof event);
  if (event.head.type <= HITRACE__EVENT_END) return 0;
  return sizeof(struct hitrace__kept_record) +
         sizeof(struct hitrace__context_record) +
         hitrace__padded(name_record(view, &event).size) +
         hitrace__padded(size + shared_fields(view, &event).size);
}

uint64_t hitrace__subject_of(const struct hitrace__kept_copy *copy) {
  const struct hitrace__record_head head = copy->event.head;
  if (head.type != HITRACE__EVENT_ANNOTATION ||
      (head.flags & HITRACE__FLAG_FAILED))
    return 0;
  uint64_t subject = 0;
  uint8_t tag = 0;
  struct hitrace__text key;
  struct hitrace__text value;
  for (struct hitrace__text rest = copy->parts[FIELDS];
       hitrace__take_field(&rest, &tag, &key, &value);) {
    subject =
        hitrace__mix(subject + (key.size != 0 ? hitrace__text_hash(key) : tag));
  }
  return subject | 1;
}
