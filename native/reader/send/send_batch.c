#include "reader/send/send_batch.h"

#include <stdlib.h>

#include "common/format.h"
#include "reader/send/sampling.h"

struct group {
  struct hitrace__output resource, scope, scope_version, spans;
};

static struct hitrace__text text_in(const struct hitrace__output *out) {
  return (struct hitrace__text){out->data, out->size};
}

static struct hitrace__span_group heading_of(const struct group *group) {
  return (struct hitrace__span_group){text_in(&group->resource),
                                      text_in(&group->scope),
                                      text_in(&group->scope_version)};
}

static void start_group(const struct hitrace__batch_request *request,
                        const struct hitrace__span *span, struct group *group) {
  const struct hitrace__span_texts *texts = &span->texts;
  request->describe(request->context, span->process, &group->resource);
  hitrace__put_bytes(&group->scope, texts->scope.data, texts->scope.size);
  if (texts->scope.size == 0) hitrace__put(&group->scope, "hitrace");
  hitrace__put_bytes(&group->scope_version, texts->scope_version.data,
                     texts->scope_version.size);
}

/* Returns how many bytes that added. */
static size_t add_span(const struct hitrace__batch_request *request,
                       struct group *group, const struct hitrace__span *span,
                       struct hitrace__output *state) {
  const size_t before = group->resource.size + group->spans.size;
  if (before == 0) {
    start_group(request, span, group);
  } else {
    hitrace__put(&group->spans, request->encoding->separator);
  }
  state->size = 0;
  hitrace__put_sampling_state(state, request->sample, span->chain);
  const struct hitrace__span_group heading = heading_of(group);
  request->encoding->span(&group->spans, &heading, span, text_in(state));
  group->spans.failed |= span->of_chain.failed;
  return group->resource.size + group->spans.size - before;
}

static void release(struct hitrace__output *part,
                    struct hitrace__output *body) {
  body->failed |= part->failed;
  free(part->data);
}

static void join_groups(const struct hitrace__encoding *encoding,
                        struct hitrace__map *groups,
                        struct hitrace__output *body) {
  hitrace__put(body, encoding->opening);
  const char *separator = "";
  size_t cursor = 0;
  struct group *group = NULL;
  while ((group = hitrace__map_next(groups, &cursor, NULL)) != NULL) {
    hitrace__put(body, separator);
    separator = encoding->separator;
    const struct hitrace__span_group heading = heading_of(group);
    encoding->group(body, &heading, text_in(&group->spans));
    release(&group->resource, body);
    release(&group->scope, body);
    release(&group->scope_version, body);
    release(&group->spans, body);
  }
  hitrace__put(body, encoding->closing);
}

static uint64_t scope_key(const struct hitrace__span_texts *texts) {
  if (texts->scope.size == 0) return 0;
  return hitrace__mix(hitrace__text_hash(texts->scope)) ^
         hitrace__text_hash(texts->scope_version);
}

size_t hitrace__encode_batch(const struct hitrace__batch_request *request,
                             struct hitrace__span_list *queue,
                             struct hitrace__output *body) {
  struct hitrace__map groups;
  hitrace__map_init(&groups, sizeof(struct group));
  struct hitrace__output state = {0};
  size_t count = 0;
  for (size_t bytes = 0; queue->first != NULL && count < request->max_spans &&
                         bytes < request->max_bytes;
       count++) {
    struct group *group = hitrace__map_put(
        &groups, queue->first->process->index, scope_key(&queue->first->texts));
    if (group == NULL) {
      body->failed = true;
      break;
    }
    bytes += add_span(request, group, queue->first, &state);
    hitrace__span_free(hitrace__span_shift(queue));
  }
  join_groups(request->encoding, &groups, body);
  release(&state, body);
  hitrace__map_free(&groups);
  return count;
}
