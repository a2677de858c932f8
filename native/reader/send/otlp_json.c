/* OTLP's JSON: ids in hex, enums as numbers and 64-bit integers as strings. */
#include "reader/model/json.h"
#include "reader/send/otlp.h"

/* Fills and closes an object. */
static void put_scalar(struct hitrace__output *out,
                       const struct hitrace__attribute *value) {
  switch (value->type) {
    case HITRACE__VALUE_STRING:
      hitrace__json_name(out, "stringValue", value->string);
      break;
    case HITRACE__VALUE_INTEGER:
      hitrace__put(out, "\"intValue\":\"");
      hitrace__put_int(out, value->integer);
      hitrace__put_char(out, '"');
      break;
    case HITRACE__VALUE_DOUBLE:
      hitrace__json_key(out, "doubleValue");
      hitrace__json_double(out, value->real);
      break;
    case HITRACE__VALUE_BOOL:
      hitrace__json_key(out, "boolValue");
      hitrace__put_attribute_value(out, value);
      break;
    default:
      break;
  }
  hitrace__put_char(out, '}');
}

static void put_array(struct hitrace__output *out,
                      struct hitrace__text elements) {
  hitrace__put(out, "{\"arrayValue\":{\"values\":[");
  struct hitrace__attribute element;
  while (hitrace__next_element(&elements, &element)) {
    hitrace__json_row(out);
    put_scalar(out, &element);
  }
  hitrace__put(out, "]}}");
}

static void put_attributes(struct hitrace__output *out,
                           struct hitrace__text attributes,
                           struct hitrace__text more) {
  hitrace__json_key(out, "attributes");
  hitrace__put_char(out, '[');
  struct hitrace__text rest[] = {attributes, more};
  struct hitrace__attribute attribute;
  while (hitrace__next_span_attribute(rest, &attribute)) {
    hitrace__json_row(out);
    hitrace__json_name(out, "key", attribute.key);
    hitrace__json_key(out, "value");
    if (attribute.type == HITRACE__VALUE_ARRAY) {
      put_array(out, attribute.elements);
    } else {
      hitrace__put_char(out, '{');
      put_scalar(out, &attribute);
    }
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_count(struct hitrace__output *out, const char *key,
                      uint32_t count) {
  if (count != 0) hitrace__json_count(out, key, count);
}

/* Of a span, a note or a link. */
static void put_own_attributes(struct hitrace__output *out,
                               const struct hitrace__span *span) {
  put_attributes(out, span->attributes,
                 hitrace__text_at(span->of_chain.data, span->of_chain.size));
  put_count(out, "droppedAttributesCount", span->dropped_attributes);
}

static void put_time(struct hitrace__output *out, const char *key,
                     uint64_t ns) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_uint(out, ns);
  hitrace__put_char(out, '"');
}

static void put_ids(struct hitrace__output *out,
                    const struct hitrace__span *span) {
  hitrace__json_trace_id(out, "traceId", span->trace);
  hitrace__json_slice_id(out, "spanId", span->id);
}

static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  hitrace__put(out, ",\"events\":[");
  for (; note != NULL; note = note->next) {
    hitrace__json_row(out);
    put_time(out, "timeUnixNano", note->start_ns);
    hitrace__json_name(out, "name", note->texts.name);
    put_own_attributes(out, note);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_links(struct hitrace__output *out,
                      const struct hitrace__span *link) {
  hitrace__put(out, ",\"links\":[");
  for (; link != NULL; link = link->next) {
    hitrace__json_row(out);
    put_ids(out, link);
    put_own_attributes(out, link);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_span(struct hitrace__output *out,
                     const struct hitrace__span_group *group,
                     const struct hitrace__span *span,
                     struct hitrace__text state) {
  (void)group;
  hitrace__put_char(out, '{');
  put_ids(out, span);
  hitrace__json_text(out, "traceState", state);
  hitrace__json_slice_id(out, "parentSpanId", span->parent_id);
  hitrace__json_name(out, "name", span->texts.name);
  hitrace__json_count(out, "kind", hitrace__otlp_kind(span));
  put_time(out, "startTimeUnixNano", span->start_ns);
  put_time(out, "endTimeUnixNano", span->end_ns);
  put_own_attributes(out, span);
  if (span->notes.first != NULL) put_notes(out, span->notes.first);
  put_count(out, "droppedEventsCount", span->dropped_notes);
  if (span->links.first != NULL) put_links(out, span->links.first);
  put_count(out, "droppedLinksCount", span->dropped_links);
  if (span->status != HITRACE__SPAN_UNSET) {
    hitrace__put(out, ",\"status\":{");
    hitrace__json_text(out, "message", span->texts.message);
    hitrace__json_count(out, "code", span->status);
    hitrace__put_char(out, '}');
  }
  hitrace__json_count(out, "flags", hitrace__otlp_flags(span));
  hitrace__put_char(out, '}');
}

static void put_group(struct hitrace__output *out,
                      const struct hitrace__span_group *group,
                      struct hitrace__text spans) {
  hitrace__put(out, "{\"resource\":{");
  put_attributes(out, group->resource, hitrace__text_of(""));
  hitrace__put(out, "},\"scopeSpans\":[{\"scope\":{");
  hitrace__json_name(out, "name", group->scope);
  hitrace__json_text(out, "version", group->scope_version);
  hitrace__put(out, "},\"spans\":[");
  hitrace__put_bytes(out, spans.data, spans.size);
  hitrace__put(out, "]}]}");
}

const struct hitrace__encoding hitrace__otlp_json = {
    .opening = "{\"resourceSpans\":[",
    .closing = "]}",
    .separator = ",",
    .span = put_span,
    .group = put_group,
};
