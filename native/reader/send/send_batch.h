/* Encodes spans as the body of one request. */
#ifndef HITRACE_READER_SEND_BATCH_H
#define HITRACE_READER_SEND_BATCH_H

#include "reader/base/array.h"
#include "reader/base/map.h"
#include "reader/send/send_span.h"

/* The spans of one process and one tracer. */
struct hitrace__span_group {
  struct hitrace__text resource; /* its attributes */
  struct hitrace__text scope, scope_version;
};

/* A body is `opening`, each group, and `closing`. */
struct hitrace__encoding {
  const char *opening, *closing;
  const char *separator; /* between groups, and between spans */
  void (*span)(struct hitrace__output *out,
               const struct hitrace__span_group *group,
               const struct hitrace__span *span, struct hitrace__text state);
  /* Gets what `span` wrote. */
  void (*group)(struct hitrace__output *out,
                const struct hitrace__span_group *group,
                struct hitrace__text spans);
};

extern const struct hitrace__encoding hitrace__otlp_protobuf;
extern const struct hitrace__encoding hitrace__otlp_json;
extern const struct hitrace__encoding hitrace__zipkin_json;

struct hitrace__batch_request {
  const struct hitrace__encoding *encoding;
  /* A batch ends with the span that reaches either limit. */
  size_t max_spans, max_bytes;
  /* Writes a process's resource with hitrace__put_attribute, service.name
   * first. */
  void (*describe)(void *context, const struct hitrace__process *process,
                   struct hitrace__output *attributes);
  void *context;
  /* The share of chains that were sampled, for their spans' trace state. */
  double sample;
};

/* A span's attributes, and then those of its cause. */
static inline bool hitrace__next_span_attribute(
    struct hitrace__text rest[2], struct hitrace__attribute *attribute) {
  return hitrace__next_attribute(&rest[0], attribute) ||
         hitrace__next_attribute(&rest[1], attribute);
}

/* Moves spans from the front of `queue` into `body`, and returns how many. */
size_t hitrace__encode_batch(const struct hitrace__batch_request *request,
                             struct hitrace__span_list *queue,
                             struct hitrace__output *body);

#endif
