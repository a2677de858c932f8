#include "reader/analysis/causes/threads.h"

/* In a process that goes on, a sync slice is stuck once it is this old. */
enum { STUCK_NS = 1000000000 };

void hitrace__suspect(struct hitrace__suspicion *suspicion,
                      struct hitrace__activity *activity,
                      const struct hitrace__slice *slice) {
  if (slice->outcome == HITRACE__OUTCOME_END_LOST) return;
  const bool was_killed = slice->begin.source->state == HITRACE__SOURCE_KILLED;
  const enum hitrace__role role = hitrace__role_of(slice);
  if (role == HITRACE__ROLE_SYNC) {
    const uint64_t age = hitrace__elapsed(slice->begin.time_ns, slice->end_ns);
    suspicion->held_a_thread |= was_killed || age >= STUCK_NS;
  } else if (was_killed && activity->chain == slice->begin.id.chain) {
    suspicion->last_on = slice->begin.thread;
    activity->waits |= role == HITRACE__ROLE_CALL || role == HITRACE__ROLE_POOL;
  }
}

static const struct hitrace__period *endless_stall(
    const struct hitrace__loop *loop) {
  const struct hitrace__period *stall = hitrace__pending_stall(loop);
  return stall != NULL && stall->ongoing ? stall : NULL;
}

bool hitrace__is_stuck(const struct hitrace__suspicion *suspicion,
                       const struct hitrace__account *account,
                       const struct hitrace__array *threads,
                       const struct hitrace__loops *loops) {
  if (suspicion->held_a_thread) return true;
  const struct hitrace__traces *traces = account->traces;
  for (uint32_t at = 0; traces != NULL && at < traces->stalled_count; at++) {
    const struct hitrace__period *stall = endless_stall(traces->stalled[at]);
    if (stall != NULL && stall->chain == account->chain) return true;
  }
  const struct hitrace__thread *thread = suspicion->last_on;
  const struct hitrace__activity *activities = threads->items;
  /* A stall says better than the last event what the thread was doing. */
  return thread != NULL && !activities[thread->index].waits &&
         endless_stall(hitrace__loop_of(loops, thread)) == NULL;
}
