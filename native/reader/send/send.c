#include <stdlib.h>

#include "reader/send/send_state.h"

enum {
  EVENTS_PER_STEP = 50000,
  /* Spans with many notes fill a batch before their count does. */
  MAX_QUEUED_BYTES = 4 << 20,
  REMEMBERED_TRACES = 20000,
  SURVEYED_CHAINS = 350000,
};

static bool load_keys(struct hitrace__map *set, struct hitrace__text saved) {
  for (size_t at = 0; saved.size - at >= sizeof(uint64_t);
       at += sizeof(uint64_t)) {
    uint64_t key = 0;
    memcpy(&key, saved.data + at, sizeof key);
    if (hitrace__map_put(set, key, 0) == NULL) return false;
  }
  return true;
}

struct hitrace__sender *hitrace__sender_new(
    const struct hitrace__send_options *options) {
  struct hitrace__sender *sender = malloc(sizeof *sender);
  if (sender == NULL) return NULL;
  *sender = (struct hitrace__sender){
      .criteria = options->criteria,
      .holds = options->follow && hitrace__must_watch(&options->criteria),
      .hold = {.criteria = options->criteria,
               .idle_ns = options->idle_ns,
               .open_slices = &sender->open,
               .queue = &sender->queue},
  };
  hitrace__map_init(&sender->open, sizeof(struct hitrace__open_span));
  hitrace__map_init(&sender->owed, 0);
  hitrace__map_init(&sender->chosen, 0);
  hitrace__recent_init(&sender->foreign_traces,
                       sizeof(struct hitrace__trace_id), REMEMBERED_TRACES);
  hitrace__recent_init(&sender->origins, sizeof(struct hitrace__span_link),
                       REMEMBERED_TRACES);
  hitrace__recent_init(&sender->extents, sizeof(struct hitrace__extent),
                       SURVEYED_CHAINS);
  hitrace__hold_init(&sender->hold);
  if (load_keys(&sender->owed, options->owed) &&
      load_keys(&sender->hold.kept_before, options->kept)) {
    return sender;
  }
  hitrace__sender_free(sender);
  return NULL;
}

void hitrace__sender_free(struct hitrace__sender *sender) {
  if (sender == NULL) return;
  size_t cursor = 0;
  struct hitrace__open_span *open = NULL;
  while ((open = hitrace__map_next(&sender->open, &cursor, NULL)) != NULL) {
    hitrace__span_list_free(&open->notes);
  }
  hitrace__map_free(&sender->open);
  hitrace__map_free(&sender->owed);
  hitrace__map_free(&sender->chosen);
  hitrace__recent_free(&sender->foreign_traces);
  hitrace__recent_free(&sender->origins);
  hitrace__recent_free(&sender->extents);
  hitrace__hold_free(&sender->hold);
  hitrace__span_list_free(&sender->queue);
  free(sender->maker.attributes.data);
  free(sender);
}

/* Returns false when out of memory. */
static bool survey_event(struct hitrace__sender *sender,
                         const struct hitrace__event *event) {
  const uint64_t chain = hitrace__chain_key(event);
  if (chain == 0 || hitrace__map_get(&sender->chosen, chain, 0) != NULL) {
    return true;
  }
  struct hitrace__extent only_this = {0};
  struct hitrace__extent *extent =
      sender->criteria.slower_than_ns >= 0
          ? hitrace__recent_put(&sender->extents, chain, 0)
          : &only_this;
  return extent != NULL && (!hitrace__watch(&sender->criteria, extent, event) ||
                            hitrace__map_put(&sender->chosen, chain, 0));
}

static enum hitrace__send_progress drained(
    const struct hitrace__reader *reader) {
  return hitrace__reader_overview(reader).failed ? HITRACE__SEND_NO_MEMORY
                                                 : HITRACE__SEND_DRAINED;
}

enum hitrace__send_progress hitrace__sender_survey(
    struct hitrace__sender *sender, struct hitrace__reader *reader) {
  if (!hitrace__must_watch(&sender->criteria)) return HITRACE__SEND_DRAINED;
  for (int step = 0; step < EVENTS_PER_STEP; step++) {
    const struct hitrace__event *event = hitrace__reader_next(reader);
    if (event == NULL) {
      hitrace__recent_free(&sender->extents);
      return drained(reader);
    }
    if (!survey_event(sender, event)) return HITRACE__SEND_NO_MEMORY;
  }
  return HITRACE__SEND_MORE;
}

enum hitrace__send_progress hitrace__sender_fill(struct hitrace__sender *sender,
                                                 struct hitrace__reader *reader,
                                                 size_t batch_spans) {
  for (int step = 0; step < EVENTS_PER_STEP; step++) {
    if (sender->failed || sender->hold.failed) return HITRACE__SEND_NO_MEMORY;
    if (sender->queue.count >= batch_spans ||
        sender->queue.bytes >= MAX_QUEUED_BYTES) {
      return HITRACE__SEND_FULL;
    }
    const struct hitrace__event *event = hitrace__reader_next(reader);
    if (event == NULL) {
      /* What we have not met again has been overwritten. */
      hitrace__map_free(&sender->owed);
      hitrace__hold_caught_up(&sender->hold);
      return drained(reader);
    }
    if (step == 0) {
      sender->maker.wall_offset_ns =
          hitrace__reader_overview(reader).wall_offset_ns;
    }
    hitrace__sender_take(sender, event);
  }
  return HITRACE__SEND_MORE;
}

struct hitrace__span_list *hitrace__sender_queue(
    struct hitrace__sender *sender) {
  return &sender->queue;
}

struct hitrace__send_counts hitrace__sender_counts(
    const struct hitrace__sender *sender) {
  return (struct hitrace__send_counts){
      sender->queue.count, sender->hold.judged_early, sender->orphan_ends};
}

static void put_due_notes(struct hitrace__output *out,
                          const struct hitrace__span *note) {
  for (; note != NULL; note = note->next) {
    if (note->due) hitrace__put_bytes(out, &note->id, sizeof note->id);
  }
}

void hitrace__sender_save(const struct hitrace__sender *sender,
                          struct hitrace__output *owed,
                          struct hitrace__output *kept) {
  hitrace__put_keys(owed, &sender->owed);
  size_t cursor = 0;
  struct hitrace__key key;
  const struct hitrace__open_span *open = NULL;
  while ((open = hitrace__map_next(&sender->open, &cursor, &key)) != NULL) {
    if (open->due) hitrace__put_bytes(owed, &key.a, sizeof key.a);
    put_due_notes(owed, open->notes.first);
  }
  for (const struct hitrace__span *span = sender->queue.first; span != NULL;
       span = span->next) {
    hitrace__put_bytes(owed, &span->id, sizeof span->id);
    put_due_notes(owed, span->notes.first);
  }
  hitrace__hold_save(&sender->hold, kept);
}
