/* Zipkin's v2 JSON. It has no resource, so every span repeats that as tags. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "common/format.h"
#include "reader/model/json.h"
#include "reader/send/send_batch.h"

enum { NS_PER_US = 1000 };

/* The first that a span has names its peer, as OpenTelemetry specifies. */
static const char *const peer_keys[] = {"peer.service", "server.address",
                                        "network.peer.address", "net.peer.name",
                                        "db.name"};

/* Those that we write ourselves. An object must have each key once. */
static bool is_reserved(struct hitrace__text key, const char *own) {
  const struct hitrace__text prefix = hitrace__text_of("otel.");
  return hitrace__text_equal(key, hitrace__text_of(own)) ||
         hitrace__text_equal(key, hitrace__text_of("w3c.tracestate")) ||
         (key.size >= prefix.size &&
          memcmp(key.data, prefix.data, prefix.size) == 0);
}

/* A member of an object that has one already. Every value is a string. */
static void put_tag(struct hitrace__output *out,
                    const struct hitrace__attribute *attribute) {
  hitrace__put_char(out, ',');
  hitrace__put_json(out, attribute->key);
  hitrace__put_char(out, ':');
  if (attribute->type == HITRACE__VALUE_STRING) {
    hitrace__put_json(out, attribute->string);
  } else if (attribute->type != HITRACE__VALUE_ARRAY) {
    hitrace__put_char(out, '"');
    hitrace__put_attribute_value(out, attribute);
    hitrace__put_char(out, '"');
  } else {
    struct hitrace__output list = {0};
    hitrace__put_attribute_value(&list, attribute);
    hitrace__put_json(out, hitrace__text_at(list.data, list.size));
    out->failed |= list.failed;
    free(list.data);
  }
}

static void put_count(struct hitrace__output *out, const char *key,
                      uint32_t count) {
  if (count == 0) return;
  put_tag(out, &(struct hitrace__attribute){.key = hitrace__text_of(key),
                                            .type = HITRACE__VALUE_INTEGER,
                                            .integer = count});
}

static void put_status(struct hitrace__output *out,
                       const struct hitrace__span *span) {
  if (span->status == HITRACE__SPAN_UNSET) return;
  const bool is_ok = span->status == HITRACE__SPAN_OK;
  hitrace__json_name(out, "otel.status_code",
                     hitrace__text_of(is_ok ? "OK" : "ERROR"));
  if (!is_ok) hitrace__json_name(out, "error", span->texts.message);
}

/* A span's own attribute stands before its resource's. Zipkin takes any span
 * with an `error` tag for failed, so only the status sets that. */
static void put_tags(struct hitrace__output *out, struct hitrace__text resource,
                     const struct hitrace__span *span) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&resource, &attribute)) {
    if (!is_reserved(attribute.key, "error") &&
        hitrace__attribute_in(span->attributes, attribute.key).type ==
            HITRACE__VALUE_NONE) {
      put_tag(out, &attribute);
    }
  }
  struct hitrace__text rest[] = {span->attributes,
                                 {span->of_chain.data, span->of_chain.size}};
  while (hitrace__next_span_attribute(rest, &attribute)) {
    if (!is_reserved(attribute.key, "error")) put_tag(out, &attribute);
  }
  put_count(out, "otel.dropped_attributes_count", span->dropped_attributes);
  put_count(out, "otel.dropped_events_count", span->dropped_notes);
  put_count(out, "otel.dropped_links_count", span->dropped_links);
  put_status(out, span);
}

/* "ipv4" or "ipv6" for such an address, and else "serviceName". */
static const char *member_for(struct hitrace__text peer) {
  char text[INET6_ADDRSTRLEN] = {0};
  struct in6_addr address;
  if (peer.size >= sizeof text || memchr(peer.data, 0, peer.size) != NULL) {
    return "serviceName";
  }
  memcpy(text, peer.data, peer.size);
  if (inet_pton(AF_INET, text, &address) == 1) return "ipv4";
  return inet_pton(AF_INET6, text, &address) == 1 ? "ipv6" : "serviceName";
}

static void put_remote_endpoint(struct hitrace__output *out,
                                struct hitrace__text attributes) {
  struct hitrace__text peer = {0};
  for (size_t i = 0; peer.size == 0; i++) {
    if (i == sizeof peer_keys / sizeof *peer_keys) return;
    peer = hitrace__attribute_in(attributes, hitrace__text_of(peer_keys[i]))
               .string;
  }
  hitrace__put(out, ",\"remoteEndpoint\":{");
  hitrace__json_name(out, member_for(peer), peer);
  const int64_t port =
      hitrace__attribute_in(attributes, hitrace__text_of("server.port"))
          .integer;
  if (port > 0 && port <= UINT16_MAX) hitrace__json_int(out, "port", port);
  hitrace__put_char(out, '}');
}

/* An annotation is one string. Jaeger turns one that is JSON into fields. */
static void put_notes(struct hitrace__output *out,
                      const struct hitrace__span *note) {
  struct hitrace__output value = {0};
  hitrace__put(out, ",\"annotations\":[");
  for (; note != NULL; note = note->next) {
    value.size = 0;
    hitrace__put(&value, "{\"event\":");
    hitrace__put_json(&value, note->texts.name);
    struct hitrace__text rest = note->attributes;
    struct hitrace__attribute attribute;
    while (hitrace__next_attribute(&rest, &attribute)) {
      if (!is_reserved(attribute.key, "event")) put_tag(&value, &attribute);
    }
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

static void put_span(struct hitrace__output *out,
                     const struct hitrace__span_group *group,
                     const struct hitrace__span *span,
                     struct hitrace__text state) {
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
  hitrace__put_json(out, span->texts.name);
  hitrace__put(out, kinds[span->kind]);
  put_times(out, span);
  if (span->notes.first != NULL) put_notes(out, span->notes.first);
  if (span->kind == HITRACE__SLICE_CLIENT ||
      span->kind == HITRACE__SLICE_PRODUCER) {
    put_remote_endpoint(out, span->attributes);
  }
  struct hitrace__text resource = group->resource;
  struct hitrace__attribute service = {0};
  hitrace__next_attribute(&resource, &service);
  hitrace__put(out, ",\"localEndpoint\":{");
  hitrace__json_name(out, "serviceName", service.string);
  hitrace__put(out, "},\"tags\":{");
  hitrace__json_name(out, "otel.scope.name", group->scope);
  hitrace__json_text(out, "otel.scope.version", group->scope_version);
  hitrace__json_text(out, "w3c.tracestate", state);
  put_tags(out, resource, span);
  hitrace__put(out, "}}");
}

static void put_group(struct hitrace__output *out,
                      const struct hitrace__span_group *group,
                      struct hitrace__text spans) {
  (void)group;
  hitrace__put_bytes(out, spans.data, spans.size);
}

const struct hitrace__encoding hitrace__zipkin_json = {
    .opening = "[",
    .closing = "]",
    .separator = ",",
    .span = put_span,
    .group = put_group,
};
