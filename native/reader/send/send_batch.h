/* Encodes spans as the body of one request. */
#ifndef HITRACE_READER_SEND_BATCH_H
#define HITRACE_READER_SEND_BATCH_H

#include "reader/base/array.h"
#include "reader/base/map.h"
#include "reader/send/send_span.h"

/* A body is `opening`, a group for each process, and `closing`. */
struct hitrace__encoding {
  const char *opening, *closing;
  const char *separator; /* between groups, and between spans */
  void (*resource)(struct hitrace__output *out,
                   struct hitrace__text attributes);
  /* These two get what `resource` wrote. */
  void (*span)(struct hitrace__output *out, struct hitrace__text resource,
               const struct hitrace__span *span);
  void (*group)(struct hitrace__output *out, struct hitrace__text resource,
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
};

/* Moves spans from the front of `queue` into `body`, and returns how many. */
size_t hitrace__encode_batch(const struct hitrace__batch_request *request,
                             struct hitrace__span_list *queue,
                             struct hitrace__output *body);

#endif
