/* What is said about a slice between its begin and its end.
 *
 * These events name an open OWN_TASK slice by the task id in `value`, as its
 * end does. The writer keeps nothing about a slice: the reader applies them in
 * order, so the last value wins, and it enforces the limits.
 */
#ifndef HITRACE_COMMON_ANNOTATION_H
#define HITRACE_COMMON_ANNOTATION_H

#include "common/format.h"
#include "common/text.h"

enum hitrace__annotation_type {
  /* Its fields and its FAILED flag mean what they do on an end. */
  HITRACE__EVENT_ANNOTATION = 32,
  /* Something that happened in the slice: a name, and attributes. */
  HITRACE__EVENT_SLICE_EVENT = 33,
  /* Points to a related slice of any trace: LINKED, and attributes. */
  HITRACE__EVENT_SLICE_LINK = 34,
  /* A piece of the stack of the slice's next failure or SLICE_EVENT, which is
   * too long for one record. `detail` counts pieces from 0; TEXT has it. */
  HITRACE__EVENT_STACK_PIECE = 35,
};

/* These go on from hitrace__field_tag. */
enum hitrace__annotation_field {
  HITRACE__FIELD_DOUBLE = 10, /* an attribute, with a key */
  HITRACE__FIELD_BOOL = 11,   /* an attribute, with a key; one byte */
  /* An attribute, with a key. Its value is fields that have none. */
  HITRACE__FIELD_ARRAY = 12,
  HITRACE__FIELD_ERROR_TYPE = 13, /* beside ERROR: such as "TypeError" */
  /* The app's own name for the slice, which no later RENAME replaces. */
  HITRACE__FIELD_OWN_NAME = 14,
  /* OpenTelemetry's status Ok, which undoes a failure for good. */
  HITRACE__FIELD_OK = 15,
  /* On a begin: the OpenTelemetry tracer that made the slice. */
  HITRACE__FIELD_SCOPE = 16,
  HITRACE__FIELD_SCOPE_VERSION = 17,
  /* The Unix time that the app gave for this event, as an int64 of ns. */
  HITRACE__FIELD_GIVEN_TIME = 18,
  /* On a begin outside any chain: its parent's task id, as an int64. */
  HITRACE__FIELD_PARENT_TASK = 19,
  /* A trace id and a slice id, as 48 hex digits. */
  HITRACE__FIELD_LINKED = 20,
  /* How many attributes the writer left out, as an int64. */
  HITRACE__FIELD_DROPPED = 21,
  /* On a begin: the id that another tracer gave it, as 16 hex digits. */
  HITRACE__FIELD_FOREIGN_ID = 22,
};

enum {
  /* Added to the kind on a begin: it shares its span, yet is nothing's parent.
   */
  HITRACE__SLICE_ASIDE = 0x100,

  /* Each is for one slice, and is OpenTelemetry's default. */
  HITRACE__MAX_ATTRIBUTES = 128,
  HITRACE__MAX_SLICE_EVENTS = 128,
  HITRACE__MAX_SLICE_LINKS = 128,
  HITRACE__MAX_STACK_SIZE = 8192,
};

static inline bool hitrace__is_annotation_type(unsigned type) {
  return type >= HITRACE__EVENT_ANNOTATION &&
         type <= HITRACE__EVENT_STACK_PIECE;
}

/* Takes the first field off `*fields`. False if no whole one is left. */
static inline bool hitrace__take_field(struct hitrace__text *fields,
                                       uint8_t *tag, struct hitrace__text *key,
                                       struct hitrace__text *value) {
  struct hitrace__field_head head;
  if (fields->size < sizeof head) return false;
  memcpy(&head, fields->data, sizeof head);
  const size_t size = sizeof head + head.key_size + head.value_size;
  if (fields->size < size) return false;

  *tag = head.tag;
  *key = hitrace__text_at(fields->data + sizeof head, head.key_size);
  *value = hitrace__text_at(key->data + key->size, head.value_size);
  fields->data += size;
  fields->size -= size;
  return true;
}

#endif
