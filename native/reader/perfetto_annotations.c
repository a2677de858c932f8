/* The same names as the `args` of the JSON format. */
#include "reader/perfetto.h"
#include "reader/protobuf.h"

enum {
  EVENT_ANNOTATION = 4,
  ANNOTATION_BOOL = 2,
  ANNOTATION_INT = 4,
  ANNOTATION_STRING = 6,
  ANNOTATION_NAME = 10,
  ANNOTATION_ENTRY = 11,
};

enum { CHAIN_DIGITS = 15, WORD_DIGITS = 16 };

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

static void put_hex(struct hitrace__output *out, const char *name,
                    const uint64_t *words, size_t count, size_t width) {
  const size_t annotation = open_annotation(out, name);
  const size_t string = hitrace__proto_open(out, ANNOTATION_STRING);
  for (size_t i = 0; i < count; i++) hitrace__put_hex(out, words[i], width);
  hitrace__proto_close(out, string);
  hitrace__proto_close(out, annotation);
}

static void put_id(struct hitrace__output *out,
                   const struct hitrace__read_id *id) {
  if (!id->valid) return;
  put_hex(out, "chainId", &id->chain, 1, CHAIN_DIGITS);
  put_hex(out, "spanId", &(uint64_t){id->span}, 1, 0);
  put_hex(out, "parentSpanId", &(uint64_t){id->parent_span}, 1, 0);
  if (id->trace.high == 0 && id->trace.low == id->chain) return;
  const uint64_t trace[] = {id->trace.high, id->trace.low};
  put_hex(out, "traceId", trace, 2, WORD_DIGITS);
}

/* In a dictionary of their own, so that no key can pass for one of ours. */
static void put_attributes(struct hitrace__output *out,
                           const struct hitrace__event *end) {
  struct hitrace__text fields[] = {end->slice->begin.fields, end->fields};
  struct hitrace__attribute attribute;
  size_t dictionary = 0;
  for (size_t i = 0; i < 2; i++) {
    while (hitrace__next_attribute(&fields[i], &attribute)) {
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

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  put_hex(out, "sliceId", &slice->id, 1, WORD_DIGITS);
  if (slice->async && !begin->own_task && !begin->tracepoint) {
    put_number(out, "taskId", ANNOTATION_INT, begin->value.bits);
  }
  const char *kind = hitrace__kind_name(begin);
  if (kind != NULL) put_text(out, "kind", hitrace__text_of(kind));
  if (slice->outcome != HITRACE__OUTCOME_ENDED) {
    put_text(out, "outcome",
             hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  }
  if (slice->failed) {
    put_number(out, "failed", ANNOTATION_BOOL, 1);
    put_text(out, "error", hitrace__event_details(end).error);
  }
  const struct hitrace__details details = hitrace__event_details(begin);
  put_text(out, "category", details.category);
  put_text(out, "args", details.args);
  put_attributes(out, end);
}

void hitrace__put_perfetto_annotations(struct hitrace__output *out,
                                       const struct hitrace__event *event) {
  put_id(out, hitrace__event_id(event));
  if (event->parent_id != 0) {
    put_hex(out, "parentSliceId", &event->parent_id, 1, WORD_DIGITS);
  }
  if (event->slice != NULL) {
    put_slice(out, event);
  } else if (event->type == HITRACE__READ_LOG) {
    const char letter = hitrace__log_letter(event);
    put_text(out, "level", (struct hitrace__text){&letter, 1});
    put_text(out, "tag", event->name);
    put_hex(out, "domain", &event->value.bits, 1, 0);
  } else {
    const struct hitrace__details details = hitrace__event_details(event);
    put_text(out, "domain", details.category);
    put_text(out, "params", details.text);
  }
}
