#include "reader/handovers.h"

#include "core/format.h"
#include "reader/reader.h"

/* A task's key starts with its process's index, and no process has this. */
#define ANY_PROCESS UINT64_MAX

void hitrace__handovers_init(struct hitrace__handovers *handovers) {
  handovers->failed = false;
  hitrace__map_init(&handovers->starts[0], sizeof(struct hitrace__moment));
  hitrace__map_init(&handovers->starts[1], sizeof(struct hitrace__moment));
}

void hitrace__handovers_free(struct hitrace__handovers *handovers) {
  hitrace__map_free(&handovers->starts[0]);
  hitrace__map_free(&handovers->starts[1]);
}

static void remember(struct hitrace__handovers *handovers, uint64_t scope,
                     uint64_t number, const struct hitrace__event *event) {
  struct hitrace__map *starts = handovers->starts;
  if (starts[0].count >= HITRACE__REMEMBERED_SPANS) {
    const struct hitrace__map forgotten = starts[1];
    starts[1] = starts[0];
    starts[0] = forgotten;
    hitrace__map_clear(&starts[0]);
  }
  struct hitrace__moment *start = hitrace__map_put(&starts[0], scope, number);
  handovers->failed |= start == NULL;
  if (start == NULL) return;
  *start = (struct hitrace__moment){event->thread, event->time_ns};
}

const struct hitrace__moment *hitrace__follow_handovers(
    struct hitrace__handovers *handovers, const struct hitrace__event *event) {
  if (event->slice != NULL && !hitrace__closes_slice(event) &&
      event->own_task && event->id.valid) {
    remember(handovers, ANY_PROCESS, event->slice->id, event);
  }
  if (event->type != HITRACE__READ_LINK) return NULL;

  const uint64_t number = event->value.bits;
  uint64_t scope = event->source->process->index;
  switch (event->detail) {
    case HITRACE__LINK_SUBMIT:
      remember(handovers, scope, number, event);
      return NULL;
    case HITRACE__LINK_RUN:
      break;
    case HITRACE__LINK_PARENT:
    case HITRACE__LINK_FOLLOWS:
      scope = ANY_PROCESS;
      break;
    default:
      return NULL;
  }
  const struct hitrace__map *starts = handovers->starts;
  const struct hitrace__moment *start =
      hitrace__map_get(&starts[0], scope, number);
  if (start == NULL) start = hitrace__map_get(&starts[1], scope, number);
  return start != NULL && start->thread != event->thread ? start : NULL;
}
