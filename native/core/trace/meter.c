/* The markers of <hitrace/trace.h>. */
#include "core/trace/meter.h"

#include "core/base/gate.h"
#include "core/base/warn.h"
#include "core/capture/capture.h"
#include "core/capture/listeners.h"
#include "core/event/event.h"
#include "core/event/join.h"
#include "core/record/writer.h"

__attribute__((noinline)) static void warn_of_level(unsigned level) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_warned)) {
    hitrace__warn("dropped a marker: its level must be 0 to 3, got %d",
                  (int)level);
  }
}

__attribute__((noinline)) static void mark_slowly(unsigned type, unsigned level,
                                                  const char *name,
                                                  int64_t value,
                                                  const char *category,
                                                  const char *args) {
  struct hitrace__thread *self = hitrace__self();
  const struct hitrace__field fields[] = {
      {.tag = HITRACE__FIELD_CATEGORY, .value = hitrace__text_of(category)},
      {.tag = HITRACE__FIELD_ARGS, .value = hitrace__text_of(args)}};
  const uint16_t offset = hitrace__record(
      self, &(struct hitrace__event){
                .type = (uint8_t)type,
                .flags = (uint8_t)level,
                .value = (uint64_t)value,
                .name = hitrace__text_of(name),
                .fields = fields,
                .field_count = category != NULL || args != NULL ? 2 : 0});
  if (offset != 0) {
    self->writer->name_by_address[hitrace__name_slot((uintptr_t)name)] = offset;
  }
}

static inline bool is_empty(const char *text) {
  return text == NULL || text[0] == '\0';
}

__attribute__((always_inline)) static inline void mark(
    unsigned type, unsigned level, const char *name, int64_t value,
    const char *category, const char *args) {
  const uint32_t gate = hitrace__gate();
  if (__builtin_expect(gate == 0, 1)) return;
  if (level > HITRACE_LEVEL_MAX) {
    warn_of_level(level);
    return;
  }

  struct hitrace__thread *self = hitrace__self();
  struct hitrace__writer *writer = self->writer;
  if (writer == NULL || writer->gate != gate) {
    writer = hitrace__find_writer(self);
    if (writer == NULL) return;
  }
  if (!hitrace__passes_level(self, type, level, writer->min_level)) return;
  if (writer->capacity != 0) {
    const bool has_name = type != HITRACE__EVENT_END;
    const uint16_t offset = has_name ? hitrace__known_name(writer, name) : 0;
    if ((offset != 0 || !has_name) && is_empty(category) && is_empty(args) &&
        hitrace__append_quickly(self, writer, type, level, offset,
                                (uint64_t)value)) {
      return;
    }
  }
  mark_slowly(type, level, name, value, category, args);
}

void hitrace__record_end(struct hitrace__thread *self) {
  hitrace__record(self,
                  &(struct hitrace__event){.type = HITRACE__EVENT_END,
                                           .flags = HITRACE_LEVEL_COMMERCIAL});
}

void OH_HiTrace_StartTrace(const char *name) {
  mark(HITRACE__EVENT_BEGIN, HITRACE_LEVEL_COMMERCIAL, name, 0, NULL, NULL);
}

void OH_HiTrace_FinishTrace(void) {
  mark(HITRACE__EVENT_END, HITRACE_LEVEL_COMMERCIAL, NULL, 0, NULL, NULL);
}

void OH_HiTrace_StartTraceEx(HiTrace_Output_Level level, const char *name,
                             const char *customArgs) {
  mark(HITRACE__EVENT_BEGIN, level, name, 0, NULL, customArgs);
}

void OH_HiTrace_FinishTraceEx(HiTrace_Output_Level level) {
  mark(HITRACE__EVENT_END, level, NULL, 0, NULL, NULL);
}

void OH_HiTrace_StartAsyncTrace(const char *name, int32_t taskId) {
  mark(HITRACE__EVENT_ASYNC_BEGIN, HITRACE_LEVEL_COMMERCIAL, name, taskId, NULL,
       NULL);
}

void OH_HiTrace_FinishAsyncTrace(const char *name, int32_t taskId) {
  mark(HITRACE__EVENT_ASYNC_END, HITRACE_LEVEL_COMMERCIAL, name, taskId, NULL,
       NULL);
}

void OH_HiTrace_StartAsyncTraceEx(HiTrace_Output_Level level, const char *name,
                                  int32_t taskId, const char *customCategory,
                                  const char *customArgs) {
  mark(HITRACE__EVENT_ASYNC_BEGIN, level, name, taskId, customCategory,
       customArgs);
}

void OH_HiTrace_FinishAsyncTraceEx(HiTrace_Output_Level level, const char *name,
                                   int32_t taskId) {
  mark(HITRACE__EVENT_ASYNC_END, level, name, taskId, NULL, NULL);
}

void OH_HiTrace_CountTrace(const char *name, int64_t count) {
  mark(HITRACE__EVENT_COUNTER, HITRACE_LEVEL_COMMERCIAL, name, count, NULL,
       NULL);
}

void OH_HiTrace_CountTraceEx(HiTrace_Output_Level level, const char *name,
                             int64_t count) {
  mark(HITRACE__EVENT_COUNTER, level, name, count, NULL, NULL);
}

bool OH_HiTrace_IsTraceEnabled(void) {
  if (hitrace__gate() == 0) return false;
  hitrace__capture_watch();
  return hitrace__gate() != 0;
}

int32_t OH_HiTrace_RegisterTraceListener(
    OH_HiTrace_TraceEventListener callback) {
  if (callback == NULL) return -2;
  hitrace__capture_watch();
  return hitrace__listeners_add_callback(callback);
}
