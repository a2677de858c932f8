/* Makes spans of events, and routes them to the hold or the queue. */
#include "common/format.h"
#include "reader/send/send_state.h"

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
  const struct hitrace__slice *slice = begin->slice;
  struct hitrace__open_span *open =
      need(sender, hitrace__map_put(&sender->open, slice->id, 0));
  if (open == NULL) return;
  open->process = begin->source->process;
  open->trace = begin->id.valid ? trace_of(sender, &begin->id) : slice->trace;
  open->due = is_due(sender, begin, slice->id);
  if (begin->parent_id != 0) return;
  const struct hitrace__span_link *origin =
      hitrace__recent_get(&sender->origins, begin->id.chain, 0);
  if (origin != NULL) open->follows = *origin;
}

static struct hitrace__span *close_span(struct hitrace__sender *sender,
                                        const struct hitrace__event *end) {
  const uint64_t id = end->slice->id;
  const struct hitrace__open_span *open =
      hitrace__map_get(&sender->open, id, 0);
  /* Only in a damaged file do two slices have one id. */
  if (open == NULL) return NULL;
  struct hitrace__span *span =
      need(sender, hitrace__span_of_slice(&sender->maker, end));
  if (span == NULL) return NULL;
  span->trace = open->trace;
  span->follows = open->follows;
  span->notes = open->notes;
  span->due = open->due;
  for (const struct hitrace__span *note = span->notes.first; note != NULL;
       note = note->next) {
    span->due |= note->due;
  }
  sender->note_bytes -= span->notes.bytes;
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
  const bool fits = parent != NULL &&
                    parent->process == event->source->process &&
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

void hitrace__sender_take(struct hitrace__sender *sender,
                          const struct hitrace__event *event) {
  if (lost_its_begin(event) && !event->seen) sender->orphan_ends++;
  struct hitrace__open_span *parent =
      hitrace__is_message(event)
          ? hitrace__map_get(&sender->open, event->parent_id, 0)
          : NULL;
  uint64_t chain = hitrace__chain_key(event);
  if (chain == 0 && parent != NULL) chain = parent->trace.low;
  if (chain == 0) return;
  const bool is_chosen = hitrace__is_sampled(&sender->criteria, chain) ||
                         hitrace__map_get(&sender->chosen, chain, 0) != NULL;
  if (!is_chosen && !sender->holds) return;

  struct hitrace__span *span = build(sender, event, parent);
  if (!is_chosen) {
    /* The reader cannot always tell that a NO_END has been given before. */
    const bool is_new = !event->seen && (span == NULL || span->due);
    hitrace__hold_take(&sender->hold, chain, event, is_new, span);
  } else if (span != NULL && span->due) {
    hitrace__span_push(&sender->queue, span);
  } else {
    hitrace__span_free(span);
  }
}
