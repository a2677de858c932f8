#include "reader/send/send_events.h"

#include "common/format.h"
#include "reader/model/watch.h"
#include "reader/stream/losses.h"

enum {
  /* OpenTelemetry's default. Further notes travel in spans of their own. */
  MAX_NOTES = 128,
  MAX_NOTE_BYTES_PER_SPAN = 128 << 10,
  MAX_NOTE_BYTES = 16 << 20,
};

static void *need(struct hitrace__sender *sender, void *allocated) {
  if (allocated == NULL) sender->failed = true;
  return allocated;
}

static bool is_due(struct hitrace__sender *sender,
                   const struct hitrace__event *event, uint64_t id) {
  if (hitrace__map_get(&sender->owed, id, 0) == NULL) return !event->seen;
  hitrace__map_remove(&sender->owed, id, 0);
  return true;
}

/* An id that travelled as 16 bytes has lost the top of a foreign trace id. With
 * that put back, its spans stay in the trace of their parents. */
static struct hitrace__trace_id trace_of(struct hitrace__sender *sender,
                                         const struct hitrace__read_id *id) {
  const bool is_foreign = hitrace__is_foreign(id);
  struct hitrace__trace_id *known =
      is_foreign ? hitrace__recent_put(&sender->foreign_traces, id->chain, 0)
                 : hitrace__recent_get(&sender->foreign_traces, id->chain, 0);
  if (known == NULL) return id->trace;
  if (is_foreign) *known = id->trace;
  return *known;
}

static void open_span(struct hitrace__sender *sender,
                      const struct hitrace__event *begin) {
  struct hitrace__slice *slice = begin->slice;
  struct hitrace__open_span *open =
      need(sender, hitrace__map_put(&sender->open, slice->id, 0));
  if (open == NULL) return;
  open->slice = slice;
  open->trace = begin->id.valid ? trace_of(sender, &begin->id) : slice->trace;
  open->due = is_due(sender, begin, slice->id);
  /* If it is due, it was still in the queue when the last run stopped. */
  open->was_hanging =
      !open->due &&
      hitrace__map_get(&sender->owed, hitrace__hanging_key(slice->id), 0);
  if (begin->parent_id != 0) return;
  const struct hitrace__span_link *origin =
      hitrace__recent_get(&sender->origins, begin->id.chain, 0);
  if (origin != NULL) open->follows = *origin;
}

/* Moves the notes that `open` has gathered into the span. */
static struct hitrace__span *make_span(struct hitrace__sender *sender,
                                       struct hitrace__open_span *open,
                                       const struct hitrace__event *end,
                                       const struct hitrace__slice_fate *fate) {
  struct hitrace__span *span =
      need(sender, hitrace__span_of_slice(&sender->maker, end, fate));
  if (span == NULL) return NULL;
  span->trace = open->trace;
  span->due = open->due;
  span->may_be_root = span->parent_id == 0 || span->remote_parent;
  for (const struct hitrace__span *note = open->notes.first; note != NULL;
       note = note->next) {
    span->due |= note->due;
  }
  sender->note_bytes -= open->notes.bytes;
  hitrace__merge_notes(&span->notes, &open->notes);
  if (open->follows.id != 0) {
    sender->failed |=
        !hitrace__add_link(&sender->maker, span, end->slice, open->follows);
  }
  return span;
}

static struct hitrace__span *close_span(struct hitrace__sender *sender,
                                        const struct hitrace__event *end) {
  const uint64_t id = end->slice->id;
  struct hitrace__open_span *open = hitrace__map_get(&sender->open, id, 0);
  /* Only in a damaged file do two slices have one id. */
  if (open == NULL) return NULL;
  const struct hitrace__slice_fate fate = {
      .death = end->type == HITRACE__READ_NO_END
                   ? hitrace__death_by(&sender->deaths, end)
                   : NULL};
  struct hitrace__span *span = make_span(sender, open, end, &fate);
  if (span != NULL && open->was_hanging) {
    /* Backends cannot replace a span, so this one links to the one they have.
     */
    const struct hitrace__span_link first = {span->trace, id};
    span->id = hitrace__mix(id) | 1;
    const bool is_news = end->type != HITRACE__READ_NO_END ||
                         span->status == HITRACE__SPAN_ERROR;
    span->due |= is_due(sender, end, span->id) && is_news;
    sender->failed |=
        !hitrace__add_link(&sender->maker, span, end->slice, first);
  }
  hitrace__span_list_free(&open->notes);
  hitrace__map_remove(&sender->open, id, 0);
  return span;
}

static bool has_room(const struct hitrace__sender *sender,
                     const struct hitrace__span_list *notes) {
  return notes->count < MAX_NOTES && notes->bytes < MAX_NOTE_BYTES_PER_SPAN &&
         sender->note_bytes < MAX_NOTE_BYTES;
}

/* Returns a span for the note, unless the open `parent` could take it. */
static struct hitrace__span *place_note(struct hitrace__sender *sender,
                                        const struct hitrace__event *event,
                                        struct hitrace__open_span *parent) {
  const bool fits =
      parent != NULL &&
      parent->slice->begin.source->process == event->source->process &&
      has_room(sender, &parent->notes);
  /* Such a line is not worth a span of its own. */
  if (!fits && hitrace__is_chain_message(event)) return NULL;
  struct hitrace__span *note =
      need(sender, hitrace__note_of(&sender->maker, event));
  if (note == NULL) return NULL;
  note->due = is_due(sender, event, note->id);
  if (fits) {
    sender->note_bytes -= parent->notes.bytes;
    hitrace__span_push(&parent->notes, note);
    sender->note_bytes += parent->notes.bytes;
    return NULL;
  }
  struct hitrace__span *span =
      need(sender, hitrace__span_for_note(&sender->maker, event));
  if (span == NULL) {
    hitrace__span_free(note);
    return NULL;
  }
  span->trace = parent != NULL ? parent->trace : trace_of(sender, &event->id);
  span->due = note->due;
  hitrace__span_push(&span->notes, note);
  return span;
}

static void take_link(struct hitrace__sender *sender,
                      const struct hitrace__event *link) {
  if (link->detail != HITRACE__LINK_FOLLOWS) return;
  struct hitrace__span_link *origin =
      need(sender, hitrace__recent_put(&sender->origins, link->id.chain, 0));
  if (origin == NULL) return;
  origin->trace = hitrace__event_details(link).trace;
  origin->id = link->value.bits;
}

/* Returns the span that the event completes, if any. */
static struct hitrace__span *build(struct hitrace__sender *sender,
                                   const struct hitrace__event *event,
                                   struct hitrace__open_span *parent) {
  if (hitrace__closes_slice(event)) return close_span(sender, event);
  if (hitrace__is_message(event)) return place_note(sender, event, parent);
  if (event->slice != NULL) open_span(sender, event);
  if (event->type == HITRACE__READ_LINK) take_link(sender, event);
  return NULL;
}

static bool lost_its_begin(const struct hitrace__event *event) {
  return (event->type == HITRACE__READ_END ||
          event->type == HITRACE__READ_ASYNC_END) &&
         event->slice == NULL && event->source->overwritten != 0;
}

static void enqueue(struct hitrace__sender *sender,
                    struct hitrace__span *span) {
  if (span != NULL && span->due) {
    hitrace__span_push(&sender->queue, span);
  } else {
    hitrace__span_free(span);
  }
}

void hitrace__sender_take(struct hitrace__sender *sender,
                          const struct hitrace__event *event) {
  if (lost_its_begin(event) && !event->seen) sender->orphan_ends++;
  hitrace__stacks_take(&sender->stacks, event);
  hitrace__deaths_take(&sender->deaths, event);
  hitrace__chains_take(sender->chains, event);
  /* A pause belongs to no request, and each would be a trace of its own. */
  if (event->slice != NULL && hitrace__is_gc(event->slice)) return;
  struct hitrace__open_span *parent =
      hitrace__is_message(event)
          ? hitrace__map_get(&sender->open, event->parent_id, 0)
          : NULL;
  uint64_t chain = hitrace__summary_key(event);
  if (chain == 0 && parent != NULL) chain = parent->trace.low;
  if (chain == 0) return;
  const enum hitrace__verdict verdict =
      hitrace__verdict_on(&sender->choice, chain);
  if (verdict == HITRACE__LEAVE) return;

  struct hitrace__span *span = build(sender, event, parent);
  if (span != NULL) span->chain = chain;
  if (verdict == HITRACE__SEND) {
    enqueue(sender, span);
    return;
  }
  /* The reader cannot always tell that a NO_END has been given before. */
  const bool is_new = !event->seen && (span == NULL || span->due);
  hitrace__hold_take(&sender->hold, chain, event, is_new, span);
}

static bool hangs(const struct hitrace__sender *sender,
                  const struct hitrace__open_span *open) {
  const struct hitrace__event *begin = &open->slice->begin;
  const struct hitrace__source *source = begin->source;
  return open->due && !open->was_hanging &&
         source->state == HITRACE__SOURCE_LIVE &&
         hitrace__elapsed(begin->time_ns, source->ended_ns) >
             (uint64_t)sender->hung_ns &&
         hitrace__is_surely_open(open->slice);
}

static void send_as_unfinished(struct hitrace__sender *sender,
                               struct hitrace__open_span *open) {
  struct hitrace__slice so_far = *open->slice;
  so_far.outcome = HITRACE__OUTCOME_RUNNING;
  so_far.end_ns = so_far.begin.source->ended_ns;
  struct hitrace__event end = so_far.begin;
  end.type = HITRACE__READ_NO_END;
  end.fields.size = 0;
  end.slice = &so_far;
  const struct hitrace__slice_fate fate = {.hangs = true};
  struct hitrace__span *span = make_span(sender, open, &end, &fate);
  if (span == NULL) return;
  open->was_hanging = true;
  open->due = false;
  span->chain = hitrace__summary_key(&end);
  if (hitrace__verdict_on(&sender->choice, span->chain) == HITRACE__SEND) {
    enqueue(sender, span);
  } else {
    hitrace__hold_hanging(&sender->hold, &end, span);
  }
}

void hitrace__send_hanging(struct hitrace__sender *sender) {
  if (sender->hung_ns < 0) return;
  size_t cursor = 0;
  struct hitrace__open_span *open = NULL;
  while ((open = hitrace__map_next(&sender->open, &cursor, NULL)) != NULL) {
    if (hangs(sender, open)) send_as_unfinished(sender, open);
  }
}
