/* An ExportTraceServiceRequest of opentelemetry-proto. */
#include "reader/base/protobuf.h"
#include "reader/send/otlp.h"

/* Field numbers, named for their message and field. */
enum {
  REQUEST_RESOURCE_SPANS = 1,
  GROUP_RESOURCE = 1,
  GROUP_SCOPE_SPANS = 2,
  RESOURCE_ATTRIBUTES = 1,
  SCOPE_SPANS_SCOPE = 1,
  SCOPE_SPANS_SPANS = 2,
  SCOPE_NAME = 1,
  SPAN_TRACE_ID = 1,
  SPAN_ID = 2,
  SPAN_PARENT_ID = 4,
  SPAN_NAME = 5,
  SPAN_KIND = 6,
  SPAN_START = 7,
  SPAN_END = 8,
  SPAN_ATTRIBUTES = 9,
  SPAN_EVENTS = 11,
  SPAN_LINKS = 13,
  SPAN_STATUS = 15,
  SPAN_FLAGS = 16,
  EVENT_TIME = 1,
  EVENT_NAME = 2,
  EVENT_ATTRIBUTES = 3,
  LINK_TRACE_ID = 1,
  LINK_SPAN_ID = 2,
  STATUS_MESSAGE = 2,
  STATUS_CODE = 3,
  ATTRIBUTE_KEY = 1,
  ATTRIBUTE_VALUE = 2,
  VALUE_STRING = 1,
  VALUE_INTEGER = 3,
};

static void put_trace(struct hitrace__output *out, unsigned field,
                      struct hitrace__trace_id trace) {
  const uint64_t bytes[] = {__builtin_bswap64(trace.high),
                            __builtin_bswap64(trace.low)};
  hitrace__proto_bytes(out, field, bytes, sizeof bytes);
}

static void put_id(struct hitrace__output *out, unsigned field, uint64_t id) {
  const uint64_t bytes = __builtin_bswap64(id);
  hitrace__proto_bytes(out, field, &bytes, sizeof bytes);
}

static void put_attributes(struct hitrace__output *out, unsigned field,
                           struct hitrace__text attributes) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    const size_t pair = hitrace__proto_open(out, field);
    hitrace__proto_string(out, ATTRIBUTE_KEY, attribute.key);
    const size_t value = hitrace__proto_open(out, ATTRIBUTE_VALUE);
    if (attribute.is_integer) {
      hitrace__proto_uint(out, VALUE_INTEGER, (uint64_t)attribute.integer);
    } else {
      hitrace__proto_string(out, VALUE_STRING, attribute.string);
    }
    hitrace__proto_close(out, value);
    hitrace__proto_close(out, pair);
  }
}

static void put_resource(struct hitrace__output *out,
                         struct hitrace__text attributes) {
  put_attributes(out, RESOURCE_ATTRIBUTES, attributes);
}

static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  for (; note != NULL; note = note->next) {
    const size_t event = hitrace__proto_open(out, SPAN_EVENTS);
    hitrace__proto_fixed64(out, EVENT_TIME, note->start_ns);
    hitrace__proto_string(out, EVENT_NAME, note->name);
    put_attributes(out, EVENT_ATTRIBUTES, note->attributes);
    hitrace__proto_close(out, event);
  }
}

static void put_span(struct hitrace__output *out, struct hitrace__text resource,
                     const struct hitrace__span *span) {
  (void)resource;
  const size_t start = hitrace__proto_open(out, SCOPE_SPANS_SPANS);
  put_trace(out, SPAN_TRACE_ID, span->trace);
  put_id(out, SPAN_ID, span->id);
  if (span->parent_id != 0) put_id(out, SPAN_PARENT_ID, span->parent_id);
  hitrace__proto_string(out, SPAN_NAME, span->name);
  hitrace__proto_uint(out, SPAN_KIND, hitrace__otlp_kind(span));
  hitrace__proto_fixed64(out, SPAN_START, span->start_ns);
  hitrace__proto_fixed64(out, SPAN_END, span->end_ns);
  put_attributes(out, SPAN_ATTRIBUTES, span->attributes);
  put_notes(out, span->notes.first);
  if (span->follows.id != 0) {
    const size_t link = hitrace__proto_open(out, SPAN_LINKS);
    put_trace(out, LINK_TRACE_ID, span->follows.trace);
    put_id(out, LINK_SPAN_ID, span->follows.id);
    hitrace__proto_close(out, link);
  }
  if (span->failed) {
    const size_t status = hitrace__proto_open(out, SPAN_STATUS);
    hitrace__proto_string(out, STATUS_MESSAGE, span->error);
    hitrace__proto_uint(out, STATUS_CODE, HITRACE__OTLP_STATUS_ERROR);
    hitrace__proto_close(out, status);
  }
  hitrace__proto_fixed32(out, SPAN_FLAGS, hitrace__otlp_flags(span));
  hitrace__proto_close(out, start);
}

static void put_group(struct hitrace__output *out,
                      struct hitrace__text resource,
                      struct hitrace__text spans) {
  const size_t group = hitrace__proto_open(out, REQUEST_RESOURCE_SPANS);
  hitrace__proto_bytes(out, GROUP_RESOURCE, resource.data, resource.size);
  const size_t scope_spans = hitrace__proto_open(out, GROUP_SCOPE_SPANS);
  const size_t scope = hitrace__proto_open(out, SCOPE_SPANS_SCOPE);
  hitrace__proto_string(out, SCOPE_NAME, hitrace__text_of(HITRACE__OTLP_SCOPE));
  hitrace__proto_close(out, scope);
  hitrace__put_bytes(out, spans.data, spans.size);
  hitrace__proto_close(out, scope_spans);
  hitrace__proto_close(out, group);
}

const struct hitrace__encoding hitrace__otlp_protobuf = {
    .opening = "",
    .closing = "",
    .separator = "",
    .resource = put_resource,
    .span = put_span,
    .group = put_group,
};
