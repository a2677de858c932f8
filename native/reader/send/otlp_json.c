/* OTLP's JSON: ids in hex, enums as numbers and 64-bit integers as strings. */
#include "reader/model/json.h"
#include "reader/send/otlp.h"

static void put_attributes(struct hitrace__output *out,
                           struct hitrace__text attributes) {
  hitrace__put(out, "\"attributes\":[");
  struct hitrace__attribute attribute;
  for (const char *comma = ""; hitrace__next_attribute(&attributes, &attribute);
       comma = ",") {
    hitrace__put(out, comma);
    hitrace__put(out, "{\"key\":");
    hitrace__put_json(out, attribute.key);
    if (attribute.is_integer) {
      hitrace__put(out, ",\"value\":{\"intValue\":\"");
      hitrace__put_int(out, attribute.integer);
      hitrace__put_char(out, '"');
    } else {
      hitrace__put(out, ",\"value\":{\"stringValue\":");
      hitrace__put_json(out, attribute.string);
    }
    hitrace__put(out, "}}");
  }
  hitrace__put_char(out, ']');
}

static void put_ids(struct hitrace__output *out, struct hitrace__trace_id trace,
                    uint64_t id) {
  hitrace__json_trace_id(out, "traceId", trace);
  hitrace__json_slice_id(out, "spanId", id);
}

static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  hitrace__put(out, ",\"events\":[");
  for (; note != NULL; note = note->next) {
    hitrace__put(out, "{\"timeUnixNano\":\"");
    hitrace__put_uint(out, note->start_ns);
    hitrace__put(out, "\",\"name\":");
    hitrace__put_json(out, note->name);
    hitrace__put_char(out, ',');
    put_attributes(out, note->attributes);
    hitrace__put(out, note->next != NULL ? "}," : "}]");
  }
}

static void put_span(struct hitrace__output *out, struct hitrace__text resource,
                     const struct hitrace__span *span) {
  (void)resource;
  hitrace__put_char(out, '{');
  put_ids(out, span->trace, span->id);
  hitrace__json_slice_id(out, "parentSpanId", span->parent_id);
  hitrace__put(out, ",\"name\":");
  hitrace__put_json(out, span->name);
  hitrace__put(out, ",\"kind\":");
  hitrace__put_uint(out, hitrace__otlp_kind(span));
  hitrace__put(out, ",\"startTimeUnixNano\":\"");
  hitrace__put_uint(out, span->start_ns);
  hitrace__put(out, "\",\"endTimeUnixNano\":\"");
  hitrace__put_uint(out, span->end_ns);
  hitrace__put(out, "\",");
  put_attributes(out, span->attributes);
  if (span->notes.first != NULL) put_notes(out, span->notes.first);
  if (span->follows.id != 0) {
    hitrace__put(out, ",\"links\":[{");
    put_ids(out, span->follows.trace, span->follows.id);
    hitrace__put(out, "}]");
  }
  if (span->failed) {
    hitrace__put(out, ",\"status\":{\"message\":");
    hitrace__put_json(out, span->error);
    hitrace__put(out, ",\"code\":");
    hitrace__put_uint(out, HITRACE__OTLP_STATUS_ERROR);
    hitrace__put_char(out, '}');
  }
  hitrace__put(out, ",\"flags\":");
  hitrace__put_uint(out, hitrace__otlp_flags(span));
  hitrace__put_char(out, '}');
}

static void put_group(struct hitrace__output *out,
                      struct hitrace__text resource,
                      struct hitrace__text spans) {
  hitrace__put(out, "{\"resource\":{");
  hitrace__put_bytes(out, resource.data, resource.size);
  hitrace__put(out,
               "},\"scopeSpans\":[{\"scope\":{\"name\":\"" HITRACE__OTLP_SCOPE
               "\"},\"spans\":[");
  hitrace__put_bytes(out, spans.data, spans.size);
  hitrace__put(out, "]}]}");
}

const struct hitrace__encoding hitrace__otlp_json = {
    .opening = "{\"resourceSpans\":[",
    .closing = "]}",
    .separator = ",",
    .resource = put_attributes,
    .span = put_span,
    .group = put_group,
};
