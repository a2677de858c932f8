#include "reader/send/send_batch.h"

#include <stdlib.h>

/* One process's encoded resource, then its spans. */
struct group {
  struct hitrace__output resource, spans;
};

static struct hitrace__text text_in(const struct hitrace__output *out) {
  return (struct hitrace__text){out->data, out->size};
}

static void start_group(const struct hitrace__batch_request *request,
                        const struct hitrace__process *process,
                        struct group *group) {
  struct hitrace__output attributes = {0};
  request->describe(request->context, process, &attributes);
  request->encoding->resource(&group->resource, text_in(&attributes));
  group->resource.failed |= attributes.failed;
  free(attributes.data);
}

/* Returns how many bytes that added. */
static size_t add_span(const struct hitrace__batch_request *request,
                       struct group *group, const struct hitrace__span *span) {
  const size_t before = group->resource.size + group->spans.size;
  if (before == 0) {
    start_group(request, span->process, group);
  } else {
    hitrace__put(&group->spans, request->encoding->separator);
  }
  request->encoding->span(&group->spans, text_in(&group->resource), span);
  return group->resource.size + group->spans.size - before;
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
    encoding->group(body, text_in(&group->resource), text_in(&group->spans));
    body->failed |= group->resource.failed || group->spans.failed;
    free(group->resource.data);
    free(group->spans.data);
  }
  hitrace__put(body, encoding->closing);
}

size_t hitrace__encode_batch(const struct hitrace__batch_request *request,
                             struct hitrace__span_list *queue,
                             struct hitrace__output *body) {
  struct hitrace__map groups;
  hitrace__map_init(&groups, sizeof(struct group));
  size_t count = 0;
  for (size_t bytes = 0; queue->first != NULL && count < request->max_spans &&
                         bytes < request->max_bytes;
       count++) {
    struct group *group =
        hitrace__map_put(&groups, queue->first->process->index, 0);
    if (group == NULL) {
      body->failed = true;
      break;
    }
    bytes += add_span(request, group, queue->first);
    hitrace__span_free(hitrace__span_shift(queue));
  }
  join_groups(request->encoding, &groups, body);
  hitrace__map_free(&groups);
  return count;
}
