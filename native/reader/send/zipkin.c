/* Zipkin's v2 JSON. It has no resource, so every span repeats that as tags. */
#include <stdlib.h>

#include "common/format.h"
#include "reader/model/json.h"
#include "reader/send/send_batch.h"

enum { NS_PER_US = 1000 };

/* Members of an object that has one already. Every value is a string. */
static void put_tags(struct hitrace__output *out,
                     struct hitrace__text attributes) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    hitrace__put_char(out, ',');
    hitrace__put_json(out, attribute.key);
    if (attribute.is_integer) {
      hitrace__put(out, ":\"");
      hitrace__put_int(out, attribute.integer);
      hitrace__put_char(out, '"');
    } else {
      hitrace__put_char(out, ':');
      hitrace__put_json(out, attribute.string);
    }
  }
}

/* Leaves the tags open for the span's own. */
static void put_resource(struct hitrace__output *out,
                         struct hitrace__text attributes) {
  struct hitrace__attribute service = {0};
  hitrace__next_attribute(&attributes, &service);
  hitrace__put(out, ",\"localEndpoint\":{\"serviceName\":");
  hitrace__put_json(out, service.string);
  hitrace__put(out, "},\"tags\":{\"otel.scope.name\":\"hitrace\"");
  put_tags(out, attributes);
}

/* An annotation is one string. Jaeger turns one that is JSON into fields. */
static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  struct hitrace__output value = {0};
  hitrace__put(out, ",\"annotations\":[");
  for (; note != NULL; note = note->next) {
    value.size = 0;
    hitrace__put(&value, "{\"event\":");
    hitrace__put_json(&value, note->name);
    put_tags(&value, note->attributes);
    hitrace__put_char(&value, '}');

    hitrace__put(out, "{\"timestamp\":");
    hitrace__put_uint(out, note->start_ns / NS_PER_US);
    hitrace__put(out, ",\"value\":");
    hitrace__put_json(out, (struct hitrace__text){value.data, value.size});
    hitrace__put(out, note->next != NULL ? "}," : "}]");
  }
  out->failed |= value.failed;
  free(value.data);
}

static void put_times(struct hitrace__output *out,
                      const struct hitrace__span *span) {
  const uint64_t start = span->start_ns / NS_PER_US;
  const uint64_t end = span->end_ns / NS_PER_US;
  hitrace__put(out, ",\"timestamp\":");
  hitrace__put_uint(out, start);
  /* A duration of 0 means that it is unknown. */
  hitrace__put(out, ",\"duration\":");
  hitrace__put_uint(out, end > start ? end - start : 1);
}

static void put_span(struct hitrace__output *out, struct hitrace__text resource,
                     const struct hitrace__span *span) {
  static const char *const kinds[] = {
      [HITRACE__SLICE_INTERNAL] = "",
      [HITRACE__SLICE_SERVER] = ",\"kind\":\"SERVER\"",
      [HITRACE__SLICE_CLIENT] = ",\"kind\":\"CLIENT\"",
      [HITRACE__SLICE_PRODUCER] = ",\"kind\":\"PRODUCER\"",
      [HITRACE__SLICE_CONSUMER] = ",\"kind\":\"CONSUMER\"",
  };
  hitrace__put_char(out, '{');
  hitrace__json_trace_id(out, "traceId", span->trace);
  hitrace__json_slice_id(out, "id", span->id);
  hitrace__json_slice_id(out, "parentId", span->parent_id);
  hitrace__put(out, ",\"name\":");
  hitrace__put_json(out, span->name);
  hitrace__put(out, kinds[span->kind]);
  put_times(out, span);
  if (span->notes.first != NULL) put_notes(out, span->notes.first);
  hitrace__put_bytes(out, resource.data, resource.size);
  put_tags(out, span->attributes);
  if (span->failed) {
    hitrace__put(out, ",\"otel.status_code\":\"ERROR\",\"error\":");
    hitrace__put_json(
        out, span->error.size != 0 ? span->error : hitrace__text_of("true"));
  }
  hitrace__put(out, "}}");
}

static void put_group(struct hitrace__output *out,
                      struct hitrace__text resource,
                      struct hitrace__text spans) {
  (void)resource;
  hitrace__put_bytes(out, spans.data, spans.size);
}

const struct hitrace__encoding hitrace__zipkin_json = {
    .opening = "[",
    .closing = "]",
    .separator = ",",
    .resource = put_resource,
    .span = put_span,
    .group = put_group,
};
