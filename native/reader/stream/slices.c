#include "reader/stream/slices.h"

#include <stdlib.h>

#include "common/format.h"
#include "common/slice_id.h"

enum { MAX_OPEN_TEXT_BYTES = 32 << 20, OFFSET_BITS = 16 };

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
  free(slice);
}

void hitrace__slices_free(struct hitrace__slices *slices) {
  while (slices->count != 0) {
    slices->closed = slices->all;
    hitrace__slices_release(slices);
  }
  hitrace__map_free(&slices->async);
  hitrace__spans_free(&slices->spans);
}

bool hitrace__slices_over_limit(const struct hitrace__slices *slices) {
  return slices->count > HITRACE__MAX_OPEN_SLICES ||
         slices->text_bytes > MAX_OPEN_TEXT_BYTES;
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

static uint64_t id_of(const struct hitrace__event *begin, bool async) {
  if (async && begin->own_task && !begin->tracepoint) {
    return hitrace__slice_id(begin->source->process->key, begin->value.bits,
                             begin->id.span);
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
  event->slice = &slice->info;
  *slice = (struct slice){
      .info = {.begin = *event,
               .id = id_of(event, async),
               .trace = event->id.trace,
               .async = async,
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

static bool open_slice(struct hitrace__slices *slices,
                       struct hitrace__event *event, struct slice **stack,
                       struct slice **process_list) {
  struct slice *slice = new_slice(slices, event);
  if (slice == NULL) return false;
  struct hitrace__slice *info = &slice->info;
  if (!event->id.valid) {
    const struct slice *outer = hitrace__enclosing(*stack, &event->id);
    info->trace = outer != NULL ? outer->info.trace
                                : (struct hitrace__trace_id){
                                      hitrace__mix(info->id), info->id};
  }
  if (slices->find_parents) {
    if (!hitrace__spans_open(&slices->spans, slice, *stack)) return false;
    event->parent_id = info->begin.parent_id;
  }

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

static struct slice *find_async(const struct hitrace__slices *slices,
                                const struct hitrace__event *end) {
  const struct hitrace__key key = match_of(end);
  struct slice **matching = hitrace__map_get(&slices->async, key.a, key.b);
  return matching != NULL ? *matching : NULL;
}

static void end_slice(struct hitrace__slices *slices, struct slice *slice,
                      struct hitrace__event *end) {
  close_slice(slices, slice, HITRACE__OUTCOME_ENDED, end->time_ns);
  slices->closed = slice;
  slice->info.failed = end->failed;
  if (end->fields.size != 0) {
    const struct hitrace__details details = hitrace__event_details(end);
    if (details.rename.size != 0) slice->info.name = details.rename;
    slice->info.cancelled = details.cancelled.size != 0;
  }
  end->slice = &slice->info;
  end->name = slice->info.begin.name;
  end->parent_id = slice->info.begin.parent_id;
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
  struct slice *ended = NULL;
  switch (event->type) {
    case HITRACE__READ_BEGIN:
    case HITRACE__READ_ASYNC_BEGIN:
      return open_slice(slices, event, stack, process_list);
    case HITRACE__READ_END:
      ended = *stack;
      break;
    case HITRACE__READ_ASYNC_END:
      ended = find_async(slices, event);
      break;
    default:
      return !slices->find_parents ||
             hitrace__spans_place(&slices->spans, event, *stack, slices->begun);
  }
  if (ended != NULL) end_slice(slices, ended, event);
  return true;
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
