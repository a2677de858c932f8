/* The slices of <hitrace/slice.h>. Nothing can run under one, so it needs no
 * span of its own, and costs about what a pair of markers does. */
#include <hitrace/slice.h>

#include "common/annotation.h"
#include "core/event/join.h"
#include "core/trace/slice.h"

_Static_assert(sizeof(hitrace_slice) == 32, "part of libhitrace.so.1");

enum { DETAIL_SHIFT = 16 };

__attribute__((noinline)) static void begin_slowly(struct hitrace__thread *self,
                                                   const char *name,
                                                   uint64_t task_id) {
  const uint16_t offset = hitrace__record(
      self, &(struct hitrace__event){.type = HITRACE__EVENT_ASYNC_BEGIN,
                                     .flags = HITRACE__SLICE_FLAGS,
                                     .detail = HITRACE__SLICE_ASIDE,
                                     .value = task_id,
                                     .name = hitrace__text_of(name)});
  if (offset != 0) {
    self->writer->name_by_address[hitrace__name_slot((uintptr_t)name)] = offset;
  }
}

static inline uint64_t latest_time(const struct hitrace__thread *self) {
  return self->writer != NULL ? self->writer->clock.last_ns : 0;
}

hitrace_slice hitrace_slice_begin(const char *name) {
  if (hitrace__gate() == 0) return (hitrace_slice){0};
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__writer *writer = hitrace__find_writer(self);
  if (writer == NULL) return (hitrace_slice){0};

  const uint64_t task_id = hitrace__new_slice_task(self);
  const uint32_t offset = hitrace__known_name(writer, name);
  if (offset == 0 ||
      !hitrace__append_quickly(
          self, writer, HITRACE__EVENT_ASYNC_BEGIN, HITRACE__SLICE_FLAGS,
          offset | HITRACE__SLICE_ASIDE << DETAIL_SHIFT, task_id)) {
    begin_slowly(self, name, task_id);
  }
  return (hitrace_slice){.task_id = task_id, .latest_ns = latest_time(self)};
}

/* The thread's writer, whose next event will come after all of the slice's. */
static inline struct hitrace__writer *writer_for(struct hitrace__thread *self,
                                                 const hitrace_slice *slice) {
  if (slice == NULL || slice->task_id == 0) return NULL;
  struct hitrace__writer *writer = hitrace__find_writer(self);
  if (writer != NULL && writer->clock.last_ns < slice->latest_ns) {
    hitrace__move_clock_past(&writer->clock, slice->latest_ns);
  }
  return writer;
}

static void annotate(hitrace_slice *slice, struct hitrace__field field) {
  struct hitrace__thread *self = hitrace__self();
  if (writer_for(self, slice) == NULL) return;
  if (field.tag == HITRACE__FIELD_ERROR) {
    struct hitrace__event event = {
        .type = HITRACE__EVENT_ANNOTATION, .fields = &field, .field_count = 1};
    hitrace__slice_annotate(self, &event, slice->task_id, true);
  } else {
    hitrace__slice_set(self, &field, slice->task_id);
  }
  slice->latest_ns = latest_time(self);
}

static void set(hitrace_slice *slice, uint8_t tag, const char *key,
                const void *value, size_t size) {
  if (key == NULL || key[0] == '\0') return;
  annotate(slice, (struct hitrace__field){tag, hitrace__text_of(key),
                                          hitrace__text_at(value, size)});
}

void hitrace_slice_set_string(hitrace_slice *slice, const char *key,
                              const char *value) {
  if (value == NULL || hitrace__gate() == 0) return;
  set(slice, HITRACE__FIELD_STRING, key, value, strlen(value));
}

void hitrace_slice_set_int(hitrace_slice *slice, const char *key,
                           int64_t value) {
  set(slice, HITRACE__FIELD_INTEGER, key, &value, sizeof value);
}

void hitrace_slice_set_double(hitrace_slice *slice, const char *key,
                              double value) {
  set(slice, HITRACE__FIELD_DOUBLE, key, &value, sizeof value);
}

void hitrace_slice_set_bool(hitrace_slice *slice, const char *key, bool value) {
  const uint8_t byte = value;
  set(slice, HITRACE__FIELD_BOOL, key, &byte, sizeof byte);
}

void hitrace_slice_set_name(hitrace_slice *slice, const char *name) {
  annotate(slice, (struct hitrace__field){.tag = HITRACE__FIELD_OWN_NAME,
                                          .value = hitrace__text_of(name)});
}

void hitrace_slice_fail(hitrace_slice *slice, const char *message) {
  annotate(slice, (struct hitrace__field){.tag = HITRACE__FIELD_ERROR,
                                          .value = hitrace__text_of(message)});
}

void hitrace_slice_end(hitrace_slice *slice) {
  if (slice == NULL) return;
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__writer *writer = writer_for(self, slice);
  if (writer != NULL &&
      !hitrace__append_quickly(self, writer, HITRACE__EVENT_ASYNC_END,
                               HITRACE__SLICE_FLAGS, 0, slice->task_id)) {
    hitrace__slice_close(self, &(struct hitrace__event){0}, slice->task_id,
                         false);
  }
  *slice = (hitrace_slice){0};
}
