#include "core/js/request_slices.h"

#include "common/annotation.h"
#include "core/js/request_actions.h"
#include "core/trace/slice.h"

enum { HEAD_SIZE = sizeof(struct hitrace__field_head), MAX_QUICK_SIZE = 1024 };

_Static_assert((int)MAX_QUICK_SIZE <= (int)HITRACE__MAX_NAME_SIZE,
               "no value needs cutting");

/* `value` is a field with no key, or else empty. Always does the request. */
static void set_attribute(struct hitrace__thread *self,
                          const struct hitrace__name *key,
                          struct hitrace__text value) {
  const struct hitrace__shared *shared = &self->shared;
  const uint8_t tag = (uint8_t)(shared->request >> 16);
  const uint8_t boolean = (uint8_t)(shared->request >> 8);
  int32_t word = 0;
  memcpy(&word, &shared->operand, sizeof word);
  const int64_t integer = word;
  if (tag == HITRACE__FIELD_INTEGER) {
    value = hitrace__text_at((const char *)&integer, sizeof integer);
  } else if (tag == HITRACE__FIELD_BOOL) {
    value = hitrace__text_at((const char *)&boolean, sizeof boolean);
  } else if (value.size >= HEAD_SIZE) {
    value = hitrace__text_at(value.data + HEAD_SIZE, value.size - HEAD_SIZE);
  }
  const struct hitrace__field field = {
      tag, hitrace__text_at(key->bytes, key->size), value};
  hitrace__slice_set(self, &field, (uint64_t)shared->number);
}

static inline bool open_quickly(struct hitrace__thread *self,
                                struct hitrace__event_record record,
                                bool is_aside, struct hitrace__text fields) {
  hitrace_context span = self->shared.operand;
  record.head.type = HITRACE__EVENT_ASYNC_BEGIN;
  record.value = hitrace__new_slice_task(self);
  if (is_aside) {
    record.detail = HITRACE__SLICE_ASIDE;
  } else if (hitrace__descend(&span)) {
    record.head.flags = HITRACE__FLAG_OWNS_SPAN;
  }
  if (!hitrace__slice_append(self, &span, record, fields)) return false;
  self->shared.operand = span;
  self->shared.number = (double)record.value;
  return true;
}

bool hitrace__slice_quickly(struct hitrace__thread *self,
                            struct hitrace__text fields) {
  const struct hitrace__shared *shared = &self->shared;
  const unsigned action = shared->request & 0xff;
  const struct hitrace__name *name = hitrace__numbered_name(self, shared->name);
  if (name == NULL) return false;
  if (action == HITRACE__SET_ATTRIBUTE) {
    set_attribute(self, name, fields);
    return true;
  }
  if (self->writer == NULL || name->serial != self->writer->serial ||
      fields.size > MAX_QUICK_SIZE) {
    return false;
  }
  struct hitrace__event_record record = {
      .name = name->offset, .detail = (uint16_t)(shared->request >> 16)};
  if (action == HITRACE__OPEN_CHILD || action == HITRACE__OPEN_ASIDE) {
    return open_quickly(self, record, action == HITRACE__OPEN_ASIDE, fields);
  }
  if (action != HITRACE__CLOSE) return false;
  record.head.type = HITRACE__EVENT_ASYNC_END;
  record.head.flags = shared->request >> 8 & 1 ? HITRACE__FLAG_FAILED : 0;
  record.value = (uint64_t)shared->number;
  return hitrace__slice_append(self, &shared->operand, record, fields);
}
