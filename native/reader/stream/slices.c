#include "reader/stream/slices.h"

#include <stdlib.h>

#include "common/annotation.h"
#include "common/slice_id.h"

enum { MAX_OPEN_TEXT_BYTES = 64 << 20, OFFSET_BITS = 16 };

void hitrace__slices_init(struct hitrace__slices *slices, bool find_parents) {
  *slices = (struct hitrace__slices){.find_parents = find_parents};
  hitrace__map_init(&slices->async, sizeof(struct slice *));
  hitrace__spans_init(&slices->spans);
}

static size_t text_bytes_of(const struct hitrace__event *begin) {
  return begin->name.size + begin->fields.size;
}

void hitrace__slices_release(struct hitrace__slices *slices) {
  struct slice *slice = slices->closed;
  if (slice == NULL) return;
  hitrace__unlink(&slices->all, slice, LIST_ALL);
  slices->count--;
  slices->text_bytes -= text_bytes_of(&slice->info.begin);
  slices->closed = NULL;
  hitrace__annotations_release(&slices->annotations, slice->annotations);
  free(slice);
}

void hitrace__slices_free(struct hitrace__slices *slices) {
  while (slices->count != 0) {
    slices->closed = slices->all;
    hitrace__slices_release(slices);
  }
  hitrace__annotation_pool_free(&slices->annotations);
  hitrace__map_free(&slices->async);
  hitrace__spans_free(&slices->spans);
}

bool hitrace__slices_over_limit(const struct hitrace__slices *slices) {
  return slices->count > HITRACE__MAX_OPEN_SLICES ||
         slices->text_bytes + slices->annotations.bytes > MAX_OPEN_TEXT_BYTES;
}

static struct hitrace__key match_of(const struct hitrace__event *event) {
  uint64_t scope = (uint64_t)event->source->process->index << 1;
  if (event->tracepoint) {
    scope |= 1;
  } else if (!event->own_task) {
    scope += hitrace__text_hash(event->name);
  }
  return (struct hitrace__key){scope, event->value.bits};
}

static uint64_t id_of(const struct hitrace__event *begin, bool async,
                      bool is_aside) {
  if (async && begin->own_task && !begin->tracepoint) {
    const uint64_t key = begin->source->process->key;
    return begin->id.valid && !is_aside
               ? hitrace__slice_id(key, begin->value.bits, begin->id.span)
               : hitrace__spanless_slice_id(key, begin->value.bits);
  }
  const uint64_t place = begin->sequence << OFFSET_BITS | begin->offset;
  const uint64_t id = hitrace__mix(hitrace__mix(begin->source->key) ^ place);
  return id != 0 ? id : 1;
}

static struct hitrace__text keep_text(char *to, struct hitrace__text text) {
  if (text.size != 0) memcpy(to, text.data, text.size);
  return (struct hitrace__text){to, text.size};
}

static struct slice *new_slice(struct hitrace__slices *slices,
                               struct hitrace__event *event) {
  struct slice *slice = malloc(sizeof *slice + text_bytes_of(event));
  if (slice == NULL) return NULL;
  const bool async = event->type == HITRACE__READ_ASYNC_BEGIN;
  const bool is_aside = async && (event->detail & HITRACE__SLICE_ASIDE) != 0;
  if (is_aside) event->detail -= HITRACE__SLICE_ASIDE;
  event->slice = &slice->info;
  *slice = (struct slice){
      .info = {.begin = *event,
               .id = id_of(event, async, is_aside),
               .trace = event->id.trace,
               .async = async,
               .is_aside = is_aside,
               .end_ns = event->time_ns},
      .order = ++slices->begun,
  };
  struct hitrace__event *begin = &slice->info.begin;
  begin->name = keep_text(slice->texts, event->name);
  begin->fields = keep_text(slice->texts + event->name.size, event->fields);
  slice->info.name = begin->name;
  hitrace__link(&slices->all, slice, LIST_ALL);
  slices->count++;
  slices->text_bytes += text_bytes_of(event);
  return slice;
}

static struct slice *find_async(const struct hitrace__slices *slices,
                                struct hitrace__key key) {
  struct slice **matching = hitrace__map_get(&slices->async, key.a, key.b);
  return matching != NULL ? *matching : NULL;
}

static bool annotate(struct hitrace__slices *slices, struct slice *slice,
                     const struct hitrace__event *event) {
  return (event->fields.size == 0 && !event->failed &&
          !hitrace__is_annotation(event)) ||
         hitrace__annotate(&slices->annotations, &slice->annotations,
                           &slice->info, event);
}

/* Outside a chain no span leads to a parent, so a begin can name it. Returns
 * that slice if it is open, and began after the sync slice `outer`. */
static const struct slice *named_parent(const struct hitrace__slices *slices,
                                        const struct hitrace__event *begin,
                                        uint64_t task_id,
                                        const struct slice *outer) {
  if (task_id == 0 || begin->id.valid) return NULL;
  const struct slice *parent =
      find_async(slices, (struct hitrace__key){match_of(begin).a, task_id});
  return parent != NULL && (outer == NULL || parent->order > outer->order)
             ? parent
             : NULL;
}

static bool place_slice(struct hitrace__slices *slices, struct slice *slice,
                        const struct slice *stack) {
  struct hitrace__slice *info = &slice->info;
  struct hitrace__event *begin = &info->begin;
  const struct slice *outer =
      begin->id.valid ? NULL : hitrace__enclosing(stack, &begin->id);
  const struct slice *parent = NULL;
  if (begin->own_task && begin->fields.size != 0) {
    const struct hitrace__details details = hitrace__event_details(begin);
    if (details.foreign_id != 0) info->id = details.foreign_id;
    parent = named_parent(slices, begin, details.parent_task, outer);
  }
  if (parent != NULL) outer = parent;
  if (!begin->id.valid) {
    info->trace = outer != NULL ? outer->info.trace
                                : (struct hitrace__trace_id){
                                      hitrace__mix(info->id), info->id};
  }
  if (!slices->find_parents) return true;
  if (!hitrace__spans_open(&slices->spans, slice, stack)) return false;
  if (parent != NULL) begin->parent_id = parent->info.id;
  /* The copy of another tracer's root span joins that trace through itself. */
  if (begin->parent_id == info->id) {
    begin->parent_id = 0;
    info->remote_parent = false;
  }
  return true;
}

static bool open_slice(struct hitrace__slices *slices,
                       struct hitrace__event *event, struct slice **stack,
                       struct slice **process_list) {
  struct slice *slice = new_slice(slices, event);
  if (slice == NULL) return false;
  struct hitrace__slice *info = &slice->info;
  if (!place_slice(slices, slice, *stack) ||
      !annotate(slices, slice, &info->begin)) {
    return false;
  }
  event->parent_id = info->begin.parent_id;

  slice->process_list = process_list;
  hitrace__link(process_list, slice, LIST_PROCESS);
  struct slice **matching = stack;
  if (info->async) {
    slice->match = match_of(event);
    matching = hitrace__map_put(&slices->async, slice->match.a, slice->match.b);
    if (matching == NULL) return false;
  } else {
    slice->stack = stack;
    info->enclosing = *stack != NULL ? &(*stack)->info : NULL;
    info->depth = *stack != NULL ? (*stack)->info.depth + 1 : 0;
  }
  hitrace__link(matching, slice, LIST_MATCH);
  return true;
}

static void close_slice(struct hitrace__slices *slices, struct slice *slice,
                        enum hitrace__outcome outcome, int64_t end_ns) {
  slice->info.outcome = outcome;
  if (end_ns > slice->info.end_ns) slice->info.end_ns = end_ns;
  hitrace__unlink(slice->process_list, slice, LIST_PROCESS);
  if (slice->in_span) hitrace__spans_close(&slices->spans, slice);

  if (slice->info.async) {
    const struct hitrace__key key = slice->match;
    struct slice **matching = hitrace__map_get(&slices->async, key.a, key.b);
    hitrace__unlink(matching, slice, LIST_MATCH);
    if (*matching == NULL) hitrace__map_remove(&slices->async, key.a, key.b);
  } else {
    struct slice *inner = hitrace__newer(slice, LIST_MATCH);
    if (inner != NULL) inner->info.enclosing = NULL;
    hitrace__unlink(slice->stack, slice, LIST_MATCH);
  }
}

static bool end_slice(struct hitrace__slices *slices, struct slice *slice,
                      struct hitrace__event *end) {
  if (slice == NULL) return true;
  close_slice(slices, slice, HITRACE__OUTCOME_ENDED, end->time_ns);
  slices->closed = slice;
  const struct hitrace__read_id *begun = &slice->info.begin.id;
  slice->info.crossed = !slice->info.async && begun->valid && end->id.valid &&
                        begun->chain != end->id.chain;
  end->slice = &slice->info;
  end->name = slice->info.begin.name;
  end->parent_id = slice->info.begin.parent_id;
  const bool has_memory = annotate(slices, slice, end);
  end->failed = slice->info.failed;
  return has_memory;
}

static bool take_annotation(struct hitrace__slices *slices,
                            struct hitrace__event *event) {
  struct slice *slice = find_async(slices, match_of(event));
  event->annotated = slice != NULL ? &slice->info : NULL;
  if (slice == NULL) return true;
  event->parent_id = slice->info.id;
  slice->info.was_annotated = true;
  return annotate(slices, slice, event);
}

bool hitrace__slices_note(struct hitrace__slices *slices,
                          const struct hitrace__read_id *id,
                          const struct slice *stack) {
  return hitrace__spans_forget_old(&slices->spans, slices->all) &&
         hitrace__spans_note(&slices->spans, id, stack);
}

bool hitrace__slices_take(struct hitrace__slices *slices,
                          struct hitrace__event *event, struct slice **stack,
                          struct slice **process_list) {
  if (slices->find_parents &&
      !hitrace__spans_forget_old(&slices->spans, slices->all)) {
    return false;
  }
  if (hitrace__is_annotation(event)) return take_annotation(slices, event);
  switch (event->type) {
    case HITRACE__READ_BEGIN:
    case HITRACE__READ_ASYNC_BEGIN:
      return open_slice(slices, event, stack, process_list);
    case HITRACE__READ_END:
      return end_slice(slices, *stack, event);
    case HITRACE__READ_ASYNC_END:
      return end_slice(slices, find_async(slices, match_of(event)), event);
    default:
      return !slices->find_parents ||
             hitrace__spans_place(&slices->spans, event, *stack, slices->begun);
  }
}

void hitrace__slices_give_up(struct hitrace__slices *slices,
                             struct slice *slice, enum hitrace__outcome outcome,
                             int64_t end_ns, bool seen) {
  close_slice(slices, slice, outcome, end_ns);
  slice->close_seen = seen;
  hitrace__link(&slices->given_up, slice, LIST_PROCESS);
}

bool hitrace__slices_next_no_end(struct hitrace__slices *slices,
                                 struct hitrace__event *event) {
  struct slice *slice = hitrace__oldest(slices->given_up, LIST_PROCESS);
  if (slice == NULL) return false;
  hitrace__unlink(&slices->given_up, slice, LIST_PROCESS);
  slices->closed = slice;
  *event = slice->info.begin;
  event->type = HITRACE__READ_NO_END;
  event->seen = slice->close_seen;
  event->fields.size = 0;
  event->wall_ns += slice->info.end_ns - event->time_ns;
  event->time_ns = slice->info.end_ns;
  return true;
}
