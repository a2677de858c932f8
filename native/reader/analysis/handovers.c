#include "reader/analysis/handovers.h"

#include "common/format.h"

/* A task's key starts with its process's index, and no process has this. */
#define ANY_PROCESS UINT64_MAX

void hitrace__handovers_init(struct hitrace__handovers *handovers) {
  handovers->failed = false;
  hitrace__recent_init(&handovers->starts, sizeof(struct hitrace__moment),
                       HITRACE__REMEMBERED_SPANS);
}

void hitrace__handovers_free(struct hitrace__handovers *handovers) {
  hitrace__recent_free(&handovers->starts);
}

static void remember(struct hitrace__handovers *handovers, uint64_t scope,
                     uint64_t number, const struct hitrace__event *event) {
  struct hitrace__moment *start =
      hitrace__recent_put(&handovers->starts, scope, number);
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
  const struct hitrace__moment *start =
      hitrace__recent_get(&handovers->starts, scope, number);
  return start != NULL && start->thread != event->thread ? start : NULL;
}
