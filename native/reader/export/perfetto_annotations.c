#include "reader/base/protobuf.h"
#include "reader/export/perfetto.h"
#include "reader/model/arguments.h"

enum {
  EVENT_ANNOTATION = 4,
  ANNOTATION_BOOL = 2,
  ANNOTATION_INT = 4,
  ANNOTATION_DOUBLE = 5,
  ANNOTATION_STRING = 6,
  ANNOTATION_NAME = 10,
  ANNOTATION_ENTRY = 11,
  ANNOTATION_ELEMENT = 12,
};

static size_t open_annotation(struct hitrace__output *out, const char *name) {
  const size_t annotation = hitrace__proto_open(out, EVENT_ANNOTATION);
  hitrace__proto_bytes(out, ANNOTATION_NAME, name, strlen(name));
  return annotation;
}

/* Leaves out an empty one. */
static void put_text(struct hitrace__output *out, const char *name,
                     struct hitrace__text text) {
  if (text.size == 0) return;
  const size_t annotation = open_annotation(out, name);
  hitrace__proto_string(out, ANNOTATION_STRING, text);
  hitrace__proto_close(out, annotation);
}

static void put_number(struct hitrace__output *out, const char *name,
                       unsigned field, uint64_t value) {
  const size_t annotation = open_annotation(out, name);
  hitrace__proto_uint(out, field, value);
  hitrace__proto_close(out, annotation);
}

static void put_integer(struct hitrace__output *out, const char *name,
                        int64_t value) {
  put_number(out, name, ANNOTATION_INT, (uint64_t)value);
}

static void put_flag(struct hitrace__output *out, const char *name) {
  put_number(out, name, ANNOTATION_BOOL, 1);
}

/* Fills and closes `annotation`. */
static void put_words(struct hitrace__output *out, size_t annotation,
                      const uint64_t *words, size_t count, size_t width) {
  const size_t string = hitrace__proto_open(out, ANNOTATION_STRING);
  for (size_t i = 0; i < count; i++) hitrace__put_hex(out, words[i], width);
  hitrace__proto_close(out, string);
  hitrace__proto_close(out, annotation);
}

static void put_hex(struct hitrace__output *out, const char *name,
                    uint64_t value, size_t width) {
  put_words(out, open_annotation(out, name), &value, 1, width);
}

static void put_trace_id(struct hitrace__output *out, const char *name,
                         struct hitrace__trace_id id) {
  const uint64_t words[] = {id.high, id.low};
  put_words(out, open_annotation(out, name), words, 2, HITRACE__WORD_DIGITS);
}

static size_t open_entry(struct hitrace__output *out,
                         struct hitrace__text name) {
  const size_t entry = hitrace__proto_open(out, ANNOTATION_ENTRY);
  hitrace__proto_string(out, ANNOTATION_NAME, name);
  return entry;
}

static void put_scalar(struct hitrace__output *out,
                       const struct hitrace__attribute *value) {
  uint64_t bits = 0;
  switch (value->type) {
    case HITRACE__VALUE_INTEGER:
      hitrace__proto_uint(out, ANNOTATION_INT, (uint64_t)value->integer);
      break;
    case HITRACE__VALUE_DOUBLE:
      memcpy(&bits, &value->real, sizeof bits);
      hitrace__proto_fixed64(out, ANNOTATION_DOUBLE, bits);
      break;
    case HITRACE__VALUE_BOOL:
      hitrace__proto_uint(out, ANNOTATION_BOOL, value->boolean);
      break;
    default:
      hitrace__proto_string(out, ANNOTATION_STRING, value->string);
  }
}

static void put_entry(struct hitrace__output *out,
                      const struct hitrace__attribute *attribute) {
  const size_t entry = open_entry(out, attribute->key);
  if (attribute->type != HITRACE__VALUE_ARRAY) put_scalar(out, attribute);
  struct hitrace__text rest = attribute->elements;
  struct hitrace__attribute value;
  while (hitrace__next_element(&rest, &value)) {
    const size_t element = hitrace__proto_open(out, ANNOTATION_ELEMENT);
    put_scalar(out, &value);
    hitrace__proto_close(out, element);
  }
  hitrace__proto_close(out, entry);
}

/* Fills a dictionary of their own, so that no key can pass for one of ours. */
static void put_attributes(struct hitrace__output *out, size_t dictionary,
                           struct hitrace__text attributes) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    put_entry(out, &attribute);
  }
  hitrace__proto_close(out, dictionary);
}

static void put_event_head(struct hitrace__output *out,
                           const struct hitrace__slice *slice,
                           const struct hitrace__slice_event *event) {
  put_entry(out, &(struct hitrace__attribute){.key = hitrace__text_of("name"),
                                              .type = HITRACE__VALUE_STRING,
                                              .string = event->name});
  const size_t offset = open_entry(out, hitrace__text_of("offsetNs"));
  hitrace__proto_uint(out, ANNOTATION_INT,
                      hitrace__elapsed(slice->begin.time_ns, event->time_ns));
  hitrace__proto_close(out, offset);
}

static void put_link_head(struct hitrace__output *out,
                          const struct hitrace__slice_event *link) {
  const uint64_t trace[] = {link->trace.high, link->trace.low};
  put_words(out, open_entry(out, hitrace__text_of("traceId")), trace, 2,
            HITRACE__WORD_DIGITS);
  put_words(out, open_entry(out, hitrace__text_of("sliceId")), &link->id, 1,
            HITRACE__WORD_DIGITS);
}

static void put_slice_events(struct hitrace__output *out,
                             const struct hitrace__slice *slice,
                             bool are_links) {
  struct hitrace__text list = are_links ? slice->links : slice->events;
  if (list.size == 0) return;
  const size_t array = open_annotation(out, are_links ? "links" : "events");
  struct hitrace__slice_event event;
  while (hitrace__next_slice_event(&list, &event)) {
    const size_t element = hitrace__proto_open(out, ANNOTATION_ELEMENT);
    if (are_links) {
      put_link_head(out, &event);
    } else {
      put_event_head(out, slice, &event);
    }
    if (event.attributes.size != 0) {
      put_attributes(out, open_entry(out, hitrace__text_of("attributes")),
                     event.attributes);
    }
    hitrace__proto_close(out, element);
  }
  hitrace__proto_close(out, array);
}

static void put_dropped(struct hitrace__output *out, const char *name,
                        uint32_t count) {
  if (count == 0) return;
  const size_t entry = open_entry(out, hitrace__text_of(name));
  hitrace__proto_uint(out, ANNOTATION_INT, count);
  hitrace__proto_close(out, entry);
}

static void put_annotations(struct hitrace__output *out,
                            const struct hitrace__slice *slice) {
  if (slice->attributes.size != 0) {
    put_attributes(out, open_annotation(out, "attributes"), slice->attributes);
  }
  put_slice_events(out, slice, false);
  put_slice_events(out, slice, true);
  put_text(out, "stack", slice->stack);
  put_text(out, "cancelled", slice->cancel_reason);
  if (!hitrace__has_dropped(slice)) return;
  const size_t dropped = open_annotation(out, "dropped");
  put_dropped(out, "attributes", slice->dropped.attributes);
  put_dropped(out, "events", slice->dropped.events);
  put_dropped(out, "links", slice->dropped.links);
  hitrace__proto_close(out, dropped);
}

void hitrace__put_perfetto_annotations(struct hitrace__output *out,
                                       const struct hitrace__event *event) {
  static const struct hitrace__argument_writer writer = {
      .text = put_text,
      .hex = put_hex,
      .trace_id = put_trace_id,
      .integer = put_integer,
      .flag = put_flag,
      .annotations = put_annotations,
  };
  hitrace__put_arguments(out, &writer, event);
}
