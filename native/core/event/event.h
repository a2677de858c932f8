/* The general way to record: any event, with whatever it needs before it. */
#ifndef HITRACE_CORE_EVENT_H
#define HITRACE_CORE_EVENT_H

#include "common/format.h"
#include "core/record/field.h"
#include "core/record/names.h"

/* See format.h for what each type makes of these. Text past its limit is cut:
 * 4,096 bytes for a TEXT field and 1,024 for the rest. */
struct hitrace__event {
  uint8_t type;
  /* Includes the level. Give an event that has none HITRACE_LEVEL_MAX. */
  uint8_t flags;
  uint16_t detail;
  uint64_t value;
  struct hitrace__text name;
  /* Optional: `name` as JS numbered it, which saves looking for it. */
  struct hitrace__name *numbered_name;
  const struct hitrace__field *fields;
  size_t field_count;
  /* NULL for the thread's. */
  const hitrace_context *context;
};

/* Does nothing while recording is off. Returns where the thread's chunk has the
 * event's name, or 0. */
uint16_t hitrace__record(struct hitrace__thread *self,
                         const struct hitrace__event *event);

/* `span` is NULL for the thread's. */
void hitrace__record_link(struct hitrace__thread *self,
                          const hitrace_context *span,
                          enum hitrace__link_kind kind, uint64_t value);

#endif
