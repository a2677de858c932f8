#include "reader/analysis/death/evidence.h"

#include <stdlib.h>

#include "reader/analysis/death/error_stack.h"
#include "reader/model/watch.h"

void hitrace__evidence_init(struct hitrace__evidence *evidence) {
  *evidence = (struct hitrace__evidence){.latest_ns = INT64_MIN};
  hitrace__map_init(&evidence->stalls, sizeof(struct hitrace__witness));
  hitrace__map_init(&evidence->threads, sizeof(struct hitrace__thread *));
}

void hitrace__evidence_free(struct hitrace__evidence *evidence) {
  hitrace__map_free(&evidence->stalls);
  hitrace__map_free(&evidence->threads);
  free(evidence->unfinished.items);
}

static struct hitrace__witness witness_of(const struct hitrace__event *event) {
  return (struct hitrace__witness){.tid = event->thread->tid,
                                   .chain = event->id.chain,
                                   .parent_id = event->parent_id,
                                   .span = event->id.span,
                                   .time_ns = event->time_ns};
}

static void take_uncaught(struct hitrace__evidence *evidence,
                          struct hitrace__stacks *stacks,
                          const struct hitrace__event *event) {
  const bool is_main = event->thread->tid == event->source->process->pid;
  if (!is_main && !(event->detail & HITRACE__UNCAUGHT_UNHANDLED)) return;
  if (hitrace__stacks_are_full(stacks) &&
      !(event->detail & HITRACE__UNCAUGHT_UNHANDLED)) {
    return;
  }
  const struct hitrace__details details = hitrace__event_details(event);
  struct hitrace__witness *witness =
      is_main ? &evidence->uncaught : &evidence->in_worker;
  *witness = witness_of(event);
  witness->error = hitrace__stacks_keep(stacks, details.error);
  witness->stack =
      hitrace__error_stack(stacks, event->source->process, details.text);
}

static bool take_stall(struct hitrace__evidence *evidence,
                       struct hitrace__stacks *stacks,
                       const struct hitrace__event *event) {
  struct hitrace__watched stall;
  if (!hitrace__read_watch(event, &stall)) return true;
  struct hitrace__witness witness = witness_of(event);
  witness.tid = stall.tid;
  witness.duration_ns = hitrace__elapsed(stall.start_ns, stall.end_ns);
  witness.stack = hitrace__stack_of(stacks, event);
  if (witness.stack != NULL) evidence->last_stall = witness;
  if (!stall.ongoing) {
    hitrace__map_remove(&evidence->stalls, stall.tid, 0);
    return true;
  }
  struct hitrace__witness *kept =
      hitrace__map_put(&evidence->stalls, stall.tid, 0);
  if (kept != NULL) *kept = witness;
  return kept != NULL;
}

static struct hitrace__last_slice last_slice_of(
    const struct hitrace__slice *slice, struct hitrace__text name) {
  return (struct hitrace__last_slice){slice->id, name, slice->begin.time_ns};
}

static struct hitrace__last_slice copy_slice(const struct hitrace__slice *slice,
                                             char *room, size_t room_size) {
  const struct hitrace__text name = hitrace__cut(slice->name, room_size);
  if (name.size != 0) memcpy(room, name.data, name.size);
  return last_slice_of(slice, hitrace__text_at(room, name.size));
}

static void take_failure(struct hitrace__evidence *evidence,
                         const struct hitrace__slice *slice) {
  const uint64_t hash = hitrace__text_hash(slice->error);
  if (evidence->failed.chain != slice->begin.id.chain ||
      evidence->failed.error_hash != hash) {
    evidence->failed.chain = slice->begin.id.chain;
    evidence->failed.error_hash = hash;
    evidence->failed.first = copy_slice(slice, evidence->failed.first_name,
                                        sizeof evidence->failed.first_name);
  }
  evidence->failed.last = copy_slice(slice, evidence->failed.last_name,
                                     sizeof evidence->failed.last_name);
}

struct hitrace__unfinished hitrace__unfinished_of(
    const struct hitrace__slice *slice) {
  return (struct hitrace__unfinished){
      .slice = last_slice_of(slice, slice->name),
      .chain = slice->begin.id.chain,
      .span = slice->begin.id.span,
      .tid = slice->begin.thread->tid,
      .depth = slice->depth,
      .is_async = slice->async,
      .owns_span = slice->begin.owns_span};
}

static bool take_unfinished(struct hitrace__evidence *evidence,
                            struct hitrace__stacks *stacks,
                            const struct hitrace__slice *slice) {
  const struct hitrace__source *source = slice->begin.source;
  const bool may_be_dead = source->state == HITRACE__SOURCE_KILLED ||
                           source->death->cause != HITRACE__NOTED_NOTHING ||
                           source->death->waited > 1;
  if (!may_be_dead || hitrace__is_gc(slice)) return true;
  struct hitrace__unfinished *kept =
      hitrace__array_push(&evidence->unfinished, sizeof *kept);
  const struct hitrace__thread **thread =
      hitrace__map_put(&evidence->threads, slice->begin.thread->tid, 0);
  if (kept == NULL || thread == NULL) return false;
  *thread = slice->begin.thread;
  *kept = hitrace__unfinished_of(slice);
  kept->slice.name = hitrace__stacks_keep(stacks, slice->name);
  return true;
}

/* We hear of an exit in a listener, inside process.exit() and whatever has
 * wrapped process.emit(). Without the former, nobody called it. */
static const struct hitrace__stack *callers_of_exit(
    struct hitrace__stacks *stacks, const struct hitrace__event *event) {
  const struct hitrace__text home_of_exit =
      hitrace__text_of("node:internal/process/per_thread");
  struct hitrace__js_frame frames[HITRACE__MAX_FRAMES + 1];
  struct hitrace__frame_walk walk = {.rest = event->fields};
  size_t count = 0;
  while (hitrace__next_js_frame(&walk, &frames[0])) {
    if (hitrace__text_equal(frames[0].script, home_of_exit)) break;
  }
  while (hitrace__next_js_frame(&walk, &frames[count])) count++;
  return hitrace__stack_make(stacks, event->source->process, frames, count);
}

bool hitrace__evidence_take(struct hitrace__evidence *evidence,
                            struct hitrace__stacks *stacks,
                            const struct hitrace__event *event) {
  if (event->type == HITRACE__READ_NO_END) {
    return event->slice->outcome != HITRACE__OUTCOME_UNFINISHED ||
           take_unfinished(evidence, stacks, event->slice);
  }
  evidence->latest_ns = event->time_ns;
  if (event->slice != NULL) {
    if (event->slice->failed) take_failure(evidence, event->slice);
  } else if (hitrace__is_watch_event(event, HITRACE__EVENT_STALL)) {
    return take_stall(evidence, stacks, event);
  } else if (hitrace__is_watch_event(event, HITRACE__EVENT_UNCAUGHT)) {
    take_uncaught(evidence, stacks, event);
  } else if (hitrace__is_watch_event(event, HITRACE__EVENT_EXIT)) {
    evidence->exit = witness_of(event);
    evidence->exit.stack = event->value.bits != 0
                               ? callers_of_exit(stacks, event)
                               : hitrace__stack_of(stacks, event);
  }
  return true;
}
