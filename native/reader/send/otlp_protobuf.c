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
  SCOPE_VERSION = 2,
  SPAN_TRACE_ID = 1,
  SPAN_ID = 2,
  SPAN_TRACE_STATE = 3,
  SPAN_PARENT_ID = 4,
  SPAN_NAME = 5,
  SPAN_KIND = 6,
  SPAN_START = 7,
  SPAN_END = 8,
  SPAN_ATTRIBUTES = 9,
  SPAN_DROPPED_ATTRIBUTES = 10,
  SPAN_EVENTS = 11,
  SPAN_DROPPED_EVENTS = 12,
  SPAN_LINKS = 13,
  SPAN_DROPPED_LINKS = 14,
  SPAN_STATUS = 15,
  SPAN_FLAGS = 16,
  EVENT_TIME = 1,
  EVENT_NAME = 2,
  EVENT_ATTRIBUTES = 3,
  EVENT_DROPPED_ATTRIBUTES = 4,
  LINK_TRACE_ID = 1,
  LINK_SPAN_ID = 2,
  LINK_ATTRIBUTES = 4,
  LINK_DROPPED_ATTRIBUTES = 5,
  STATUS_MESSAGE = 2,
  STATUS_CODE = 3,
  ATTRIBUTE_KEY = 1,
  ATTRIBUTE_VALUE = 2,
  VALUE_STRING = 1,
  VALUE_BOOL = 2,
  VALUE_INTEGER = 3,
  VALUE_DOUBLE = 4,
  VALUE_ARRAY = 5,
  ARRAY_VALUES = 1,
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

static void put_count(struct hitrace__output *out, unsigned field,
                      uint32_t count) {
  if (count != 0) hitrace__proto_uint(out, field, count);
}

static void put_scalar(struct hitrace__output *out,
                       const struct hitrace__attribute *value) {
  uint64_t bits = 0;
  switch (value->type) {
    case HITRACE__VALUE_STRING:
      hitrace__proto_string(out, VALUE_STRING, value->string);
      break;
    case HITRACE__VALUE_INTEGER:
      hitrace__proto_uint(out, VALUE_INTEGER, (uint64_t)value->integer);
      break;
    case HITRACE__VALUE_DOUBLE:
      memcpy(&bits, &value->real, sizeof bits);
      hitrace__proto_fixed64(out, VALUE_DOUBLE, bits);
      break;
    case HITRACE__VALUE_BOOL:
      hitrace__proto_uint(out, VALUE_BOOL, value->boolean);
      break;
    default:
      break;
  }
}

static void put_array(struct hitrace__output *out,
                      struct hitrace__text elements) {
  const size_t array = hitrace__proto_open(out, VALUE_ARRAY);
  struct hitrace__attribute element;
  while (hitrace__next_element(&elements, &element)) {
    const size_t value = hitrace__proto_open(out, ARRAY_VALUES);
    put_scalar(out, &element);
    hitrace__proto_close(out, value);
  }
  hitrace__proto_close(out, array);
}

static void put_attributes(struct hitrace__output *out, unsigned field,
                           struct hitrace__text attributes) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    const size_t pair = hitrace__proto_open(out, field);
    hitrace__proto_string(out, ATTRIBUTE_KEY, attribute.key);
    const size_t value = hitrace__proto_open(out, ATTRIBUTE_VALUE);
    if (attribute.type == HITRACE__VALUE_ARRAY) {
      put_array(out, attribute.elements);
    } else {
      put_scalar(out, &attribute);
    }
    hitrace__proto_close(out, value);
    hitrace__proto_close(out, pair);
  }
}

static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  for (; note != NULL; note = note->next) {
    const size_t event = hitrace__proto_open(out, SPAN_EVENTS);
    hitrace__proto_fixed64(out, EVENT_TIME, note->start_ns);
    hitrace__proto_string(out, EVENT_NAME, note->texts.name);
    put_attributes(out, EVENT_ATTRIBUTES, note->attributes);
    put_count(out, EVENT_DROPPED_ATTRIBUTES, note->dropped_attributes);
    hitrace__proto_close(out, event);
  }
}

static void put_links(struct hitrace__output *out,
                      const struct hitrace__span *link) {
  for (; link != NULL; link = link->next) {
    const size_t start = hitrace__proto_open(out, SPAN_LINKS);
    put_trace(out, LINK_TRACE_ID, link->trace);
    put_id(out, LINK_SPAN_ID, link->id);
    put_attributes(out, LINK_ATTRIBUTES, link->attributes);
    put_count(out, LINK_DROPPED_ATTRIBUTES, link->dropped_attributes);
    hitrace__proto_close(out, start);
  }
}

static void put_status(struct hitrace__output *out,
                       const struct hitrace__span *span) {
  if (span->status == HITRACE__SPAN_UNSET) return;
  const size_t status = hitrace__proto_open(out, SPAN_STATUS);
  if (span->texts.message.size != 0) {
    hitrace__proto_string(out, STATUS_MESSAGE, span->texts.message);
  }
  hitrace__proto_uint(out, STATUS_CODE, span->status);
  hitrace__proto_close(out, status);
}

static void put_span(struct hitrace__output *out,
                     const struct hitrace__span_group *group,
                     const struct hitrace__span *span,
                     struct hitrace__text state) {
  (void)group;
  const size_t start = hitrace__proto_open(out, SCOPE_SPANS_SPANS);
  put_trace(out, SPAN_TRACE_ID, span->trace);
  put_id(out, SPAN_ID, span->id);
  if (state.size != 0) hitrace__proto_string(out, SPAN_TRACE_STATE, state);
  if (span->parent_id != 0) put_id(out, SPAN_PARENT_ID, span->parent_id);
  hitrace__proto_string(out, SPAN_NAME, span->texts.name);
  hitrace__proto_uint(out, SPAN_KIND, hitrace__otlp_kind(span));
  hitrace__proto_fixed64(out, SPAN_START, span->start_ns);
  hitrace__proto_fixed64(out, SPAN_END, span->end_ns);
  put_attributes(out, SPAN_ATTRIBUTES, span->attributes);
  put_attributes(out, SPAN_ATTRIBUTES,
                 hitrace__text_at(span->of_chain.data, span->of_chain.size));
  put_count(out, SPAN_DROPPED_ATTRIBUTES, span->dropped_attributes);
  put_notes(out, span->notes.first);
  put_count(out, SPAN_DROPPED_EVENTS, span->dropped_notes);
  put_links(out, span->links.first);
  put_count(out, SPAN_DROPPED_LINKS, span->dropped_links);
  put_status(out, span);
  hitrace__proto_fixed32(out, SPAN_FLAGS, hitrace__otlp_flags(span));
  hitrace__proto_close(out, start);
}

static void put_group(struct hitrace__output *out,
                      const struct hitrace__span_group *group,
                      struct hitrace__text spans) {
  const size_t start = hitrace__proto_open(out, REQUEST_RESOURCE_SPANS);
  const size_t resource = hitrace__proto_open(out, GROUP_RESOURCE);
  put_attributes(out, RESOURCE_ATTRIBUTES, group->resource);
  hitrace__proto_close(out, resource);
  const size_t scope_spans = hitrace__proto_open(out, GROUP_SCOPE_SPANS);
  const size_t scope = hitrace__proto_open(out, SCOPE_SPANS_SCOPE);
  hitrace__proto_string(out, SCOPE_NAME, group->scope);
  if (group->scope_version.size != 0) {
    hitrace__proto_string(out, SCOPE_VERSION, group->scope_version);
  }
  hitrace__proto_close(out, scope);
  hitrace__put_bytes(out, spans.data, spans.size);
  hitrace__proto_close(out, scope_spans);
  hitrace__proto_close(out, start);
}

const struct hitrace__encoding hitrace__otlp_protobuf = {
    .opening = "",
    .closing = "",
    .separator = "",
    .span = put_span,
    .group = put_group,
};
