#include "core/event/event.h"

#include "core/capture/recorder.h"
#include "core/event/current.h"
#include "core/event/join.h"
#include "core/os/os.h"
#include "core/record/context_record.h"
#include "core/record/recording.h"

enum {
  HEAD_SIZE = sizeof(struct hitrace__record_head),
  FIELD_HEAD_SIZE = sizeof(struct hitrace__field_head),
  /* All that an event can need besides its fields and its name's bytes. */
  FIXED_SIZE = sizeof(struct hitrace__time_record) +
               sizeof(struct hitrace__context_record) + HEAD_SIZE +
               sizeof(struct hitrace__event_record) +
               2 * (size_t)HITRACE__RECORD_ALIGNMENT,
  /* So that every event fits an empty chunk. */
  MAX_FIELDS_SIZE = HITRACE__MIN_CHUNK_SIZE -
                    sizeof(struct hitrace__chunk_header) - FIXED_SIZE -
                    HITRACE__MAX_NAME_SIZE,
};

static void put_time(struct hitrace__writer *writer, uint64_t now_ns) {
  const struct hitrace__time_record record = {
      .head = {.type = HITRACE__RECORD_TIME, .size = sizeof record},
      .base_ns = now_ns,
      .wall_offset_ns = hitrace__os_wall_offset_ns()};
  hitrace__writer_put(writer, &record, sizeof record);
  writer->base_ns = now_ns;
}

static unsigned content_slot(struct hitrace__text name) {
  uint64_t hash = name.size;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= name.size; at += sizeof word) {
    memcpy(&word, name.data + at, sizeof word);
    hash = (hash ^ word ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
  }
  for (; at < name.size; at++) hash = hash * 31 + (uint8_t)name.data[at];
  return hitrace__name_slot(hash);
}

static uint16_t put_name(struct hitrace__writer *writer,
                         struct hitrace__text name) {
  const struct hitrace__record_head head = {
      .type = HITRACE__RECORD_NAME,
      .size = (uint16_t)(HEAD_SIZE + name.size + 1)};
  uint16_t *known = &writer->name_by_content[content_slot(name)];
  const char *const guess = writer->chunk + *known;
  if (*known != 0 && memcmp(guess, &head, HEAD_SIZE) == 0 &&
      memcmp(guess + HEAD_SIZE, name.data, name.size) == 0) {
    return *known;
  }
  *known = (uint16_t)writer->published;
  char *const at = hitrace__writer_end(writer);
  memcpy(at, &head, HEAD_SIZE);
  memcpy(at + HEAD_SIZE, name.data, name.size);
  memset(at + HEAD_SIZE + name.size, 0, HITRACE__RECORD_ALIGNMENT);
  writer->published += hitrace__padded(head.size);
  return *known;
}

static inline uint16_t find_name(struct hitrace__writer *writer,
                                 struct hitrace__text name,
                                 struct hitrace__name *numbered) {
  if (name.size == 0) return 0;
  if (numbered == NULL) return put_name(writer, name);
  if (numbered->serial != writer->serial) {
    numbered->offset = put_name(writer, name);
    numbered->serial = writer->serial;
  }
  return numbered->offset;
}

static struct hitrace__field cut_field(const struct hitrace__field *field) {
  const size_t limit = field->tag == HITRACE__FIELD_TEXT
                           ? HITRACE__MAX_MESSAGE_SIZE
                           : HITRACE__MAX_NAME_SIZE;
  return (struct hitrace__field){field->tag,
                                 hitrace__cut(field->key, UINT8_MAX),
                                 hitrace__cut(field->value, limit)};
}

/* Returns the size of the fields, and also writes them unless `out` is NULL. */
static size_t put_fields(const struct hitrace__event *event, char *out,
                         unsigned *flags) {
  size_t used = 0;
  for (size_t index = 0; index < event->field_count; index++) {
    const struct hitrace__field *given = &event->fields[index];
    if (given->key.size + given->value.size == 0) continue;
    const struct hitrace__field field = cut_field(given);
    const size_t size = FIELD_HEAD_SIZE + field.key.size + field.value.size;
    const bool fits = used + size <= MAX_FIELDS_SIZE;
    if (!fits || field.value.size < given->value.size) {
      *flags |= HITRACE__FLAG_CUT;
    }
    if (!fits) continue;
    if (out != NULL) {
      const struct hitrace__field_head head = {
          field.tag, (uint8_t)field.key.size, (uint16_t)field.value.size};
      char *at = out + used;
      memcpy(at, &head, FIELD_HEAD_SIZE);
      at += FIELD_HEAD_SIZE;
      if (field.key.size != 0) memcpy(at, field.key.data, field.key.size);
      if (field.value.size != 0) {
        memcpy(at + field.key.size, field.value.data, field.value.size);
      }
    }
    used += size;
  }
  return used;
}

uint16_t hitrace__record(struct hitrace__thread *self,
                         const struct hitrace__event *event) {
  struct hitrace__writer *writer = hitrace__find_writer(self);
  unsigned flags = event->flags;
  if (writer == NULL || (flags & HITRACE__LEVEL_MASK) < writer->min_level) {
    return 0;
  }
  const hitrace_context *context = event->context;
  if (context == NULL) {
    context = hitrace__current(self);
    /* Making the span writes too, and may have moved to a new recording. */
    writer = self->writer;
    if (writer == NULL) return 0;
  }

  const uint64_t now_ns = hitrace__clock_now(&writer->clock);
  const struct hitrace__text name =
      hitrace__cut(event->name, HITRACE__MAX_NAME_SIZE);
  if (name.size < event->name.size) flags |= HITRACE__FLAG_CUT;
  const size_t fields_size =
      event->field_count != 0 ? put_fields(event, NULL, &flags) : 0;
  if (!hitrace__writer_fits(writer, FIXED_SIZE + name.size + fields_size) &&
      !hitrace__recorder_next_chunk(writer, now_ns)) {
    /* A file that failed can have been followed by another. */
    if (writer->gate != hitrace__gate() && hitrace__gate() != 0)
      return hitrace__record(self, event);
    hitrace__count_drop(writer, event->type, event->value, now_ns);
    return 0;
  }

  hitrace__check_thread_name(writer, now_ns);
  if (now_ns - writer->base_ns > UINT32_MAX) put_time(writer, now_ns);
  hitrace__put_context(self, writer, context);
  const uint16_t name_offset = find_name(writer, name, event->numbered_name);
  const size_t fixed_size = fields_size != 0 ? hitrace__event_size(event->type)
                                             : hitrace__size_without_fields(
                                                   event->type, event->value);
  char *const at = hitrace__writer_end(writer);
  hitrace__put_event(at, event->type, flags, fixed_size + fields_size,
                     now_ns - writer->base_ns,
                     name_offset | (uint32_t)event->detail << 16, event->value);
  if (fields_size != 0) put_fields(event, at + fixed_size, &flags);
  writer->published +=
      HITRACE__ONE_EVENT + hitrace__padded(fixed_size + fields_size);
  hitrace__writer_publish(writer);
  return name_offset;
}

void hitrace__record_link(struct hitrace__thread *self,
                          const hitrace_context *span,
                          enum hitrace__link_kind kind, uint64_t value) {
  hitrace__record(self, &(struct hitrace__event){.type = HITRACE__EVENT_LINK,
                                                 .flags = HITRACE_LEVEL_MAX,
                                                 .detail = kind,
                                                 .value = value,
                                                 .context = span});
}
