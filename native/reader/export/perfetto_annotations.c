#include "reader/base/protobuf.h"
#include "reader/export/perfetto.h"
#include "reader/model/arguments.h"

enum {
  EVENT_ANNOTATION = 4,
  ANNOTATION_BOOL = 2,
  ANNOTATION_INT = 4,
  ANNOTATION_STRING = 6,
  ANNOTATION_NAME = 10,
  ANNOTATION_ENTRY = 11,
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

static void put_words(struct hitrace__output *out, const char *name,
                      const uint64_t *words, size_t count, size_t width) {
  const size_t annotation = open_annotation(out, name);
  const size_t string = hitrace__proto_open(out, ANNOTATION_STRING);
  for (size_t i = 0; i < count; i++) hitrace__put_hex(out, words[i], width);
  hitrace__proto_close(out, string);
  hitrace__proto_close(out, annotation);
}

static void put_hex(struct hitrace__output *out, const char *name,
                    uint64_t value, size_t width) {
  put_words(out, name, &value, 1, width);
}

static void put_trace_id(struct hitrace__output *out, const char *name,
                         struct hitrace__trace_id id) {
  const uint64_t words[] = {id.high, id.low};
  put_words(out, name, words, 2, HITRACE__WORD_DIGITS);
}

/* In a dictionary of their own, so that no key can pass for one of ours. */
static void put_attributes(struct hitrace__output *out,
                           const struct hitrace__text fields[2]) {
  struct hitrace__attribute attribute;
  size_t dictionary = 0;
  for (size_t i = 0; i < 2; i++) {
    struct hitrace__text rest = fields[i];
    while (hitrace__next_attribute(&rest, &attribute)) {
      if (dictionary == 0) dictionary = open_annotation(out, "attributes");
      const size_t entry = hitrace__proto_open(out, ANNOTATION_ENTRY);
      hitrace__proto_string(out, ANNOTATION_NAME, attribute.key);
      if (attribute.is_integer) {
        hitrace__proto_uint(out, ANNOTATION_INT, (uint64_t)attribute.integer);
      } else {
        hitrace__proto_string(out, ANNOTATION_STRING, attribute.string);
      }
      hitrace__proto_close(out, entry);
    }
  }
  if (dictionary != 0) hitrace__proto_close(out, dictionary);
}

void hitrace__put_perfetto_annotations(struct hitrace__output *out,
                                       const struct hitrace__event *event) {
  static const struct hitrace__argument_writer writer = {
      .text = put_text,
      .hex = put_hex,
      .trace_id = put_trace_id,
      .integer = put_integer,
      .flag = put_flag,
      .attributes = put_attributes,
  };
  hitrace__put_arguments(out, &writer, event);
}
