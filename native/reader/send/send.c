#include "reader/send/send.h"

#include <stdlib.h>

#include "reader/send/send_events.h"

enum {
  EVENTS_PER_STEP = 50000,
  /* Spans with many notes fill a batch before their count does. */
  MAX_QUEUED_BYTES = 4 << 20,
  REMEMBERED_TRACES = 20000,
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

static enum hitrace__interest interest_in(void *choice, uint64_t chain) {
  return hitrace__verdict_on(choice, chain) == HITRACE__LEAVE
             ? HITRACE__IGNORE_CHAIN
             : HITRACE__EXPLAIN_CHAIN;
}

/* A slice that has not yet lasted as long as --slower-than is not slow. */
static int64_t hung_limit(const struct hitrace__send_options *options) {
  const struct hitrace__query *query = &options->query;
  if (!options->follow) return -1;
  return query->by_duration && (int64_t)query->slower_than_ns > options->hung_ns
             ? (int64_t)query->slower_than_ns
             : options->hung_ns;
}

struct hitrace__sender *hitrace__sender_new(
    const struct hitrace__send_options *options) {
  struct hitrace__sender *sender = calloc(1, sizeof *sender);
  if (sender == NULL) return NULL;
  sender->hung_ns = hung_limit(options);
  sender->hold.choice = &sender->choice;
  sender->hold.idle_ns = options->idle_ns;
  sender->hold.open_slices = &sender->open;
  sender->hold.queue = &sender->queue;
  hitrace__stacks_init(&sender->stacks);
  hitrace__deaths_init(&sender->deaths, &sender->stacks);
  sender->chains = hitrace__chains_new(
      &(struct hitrace__chains_options){.context = &sender->choice,
                                        .interest = interest_in,
                                        .stacks = &sender->stacks});
  hitrace__map_init(&sender->open, sizeof(struct hitrace__open_span));
  hitrace__map_init(&sender->owed, 0);
  hitrace__recent_init(&sender->foreign_traces,
                       sizeof(struct hitrace__trace_id), REMEMBERED_TRACES);
  hitrace__recent_init(&sender->origins, sizeof(struct hitrace__span_link),
                       REMEMBERED_TRACES);
  hitrace__hold_init(&sender->hold);
  if (hitrace__send_choice_init(&sender->choice, &options->query,
                                options->sample, options->follow) &&
      sender->chains != NULL && load_keys(&sender->owed, options->owed) &&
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
  hitrace__chains_free(sender->chains);
  hitrace__deaths_free(&sender->deaths);
  hitrace__stacks_free(&sender->stacks);
  hitrace__send_choice_free(&sender->choice);
  hitrace__recent_free(&sender->foreign_traces);
  hitrace__recent_free(&sender->origins);
  hitrace__hold_free(&sender->hold);
  hitrace__span_list_free(&sender->queue);
  free(sender->maker.attributes.data);
  free(sender->maker.words.data);
  free(sender);
}

static enum hitrace__send_progress drained(
    const struct hitrace__reader *reader) {
  return hitrace__reader_overview(reader).failed ? HITRACE__SEND_NO_MEMORY
                                                 : HITRACE__SEND_DRAINED;
}

enum hitrace__send_progress hitrace__sender_survey(
    struct hitrace__sender *sender, struct hitrace__reader *reader) {
  struct hitrace__send_choice *choice = &sender->choice;
  if (!hitrace__send_choice_needs_survey(choice)) return HITRACE__SEND_DRAINED;
  for (int step = 0; step < EVENTS_PER_STEP; step++) {
    const struct hitrace__event *event = hitrace__reader_next(reader);
    if (event == NULL) {
      return hitrace__send_choice_finish(choice) ? drained(reader)
                                                 : HITRACE__SEND_NO_MEMORY;
    }
    hitrace__send_choice_survey(choice, event);
  }
  return HITRACE__SEND_MORE;
}

void hitrace__sender_put_why_none(struct hitrace__output *out,
                                  const struct hitrace__sender *sender) {
  hitrace__put_why_none(out, &sender->choice);
}

static enum hitrace__send_progress read_some(struct hitrace__sender *sender,
                                             struct hitrace__reader *reader,
                                             size_t batch_spans) {
  for (int step = 0; step < EVENTS_PER_STEP; step++) {
    if (sender->failed || sender->hold.labels.failed)
      return HITRACE__SEND_NO_MEMORY;
    if (sender->queue.count >= batch_spans ||
        sender->queue.bytes >= MAX_QUEUED_BYTES) {
      return HITRACE__SEND_FULL;
    }
    const struct hitrace__event *event = hitrace__reader_next(reader);
    if (event == NULL) {
      /* What we have not met again has been overwritten. */
      hitrace__map_free(&sender->owed);
      hitrace__hold_caught_up(&sender->hold);
      hitrace__send_hanging(sender);
      return sender->failed ? HITRACE__SEND_NO_MEMORY : drained(reader);
    }
    if (step == 0) {
      sender->maker.wall_offset_ns =
          hitrace__reader_overview(reader).wall_offset_ns;
    }
    hitrace__sender_take(sender, event);
  }
  return HITRACE__SEND_MORE;
}

static void put_cause(struct hitrace__output *out,
                      const struct hitrace__cause *cause) {
  hitrace__put_string_attribute(
      out, "hitrace.cause.kind",
      hitrace__text_of(hitrace__cause_kind_name(cause->kind)));
  hitrace__put_string_attribute(out, "hitrace.cause.name",
                                hitrace__label_text(cause->name));
  hitrace__put_integer_attribute(out, "hitrace.cause.ns", (int64_t)cause->ns);
  if (cause->by_chain == 0) return;
  struct hitrace__output chain = {0};
  hitrace__put_hex(&chain, cause->by_chain, HITRACE__CHAIN_DIGITS);
  hitrace__put_string_attribute(out, "hitrace.cause.by_chain_id",
                                hitrace__text_at(chain.data, chain.size));
  out->failed |= chain.failed;
  free(chain.data);
}

/* As late as can be, since what blocked a chain can be recorded after its end.
 */
static void explain_roots(struct hitrace__sender *sender) {
  struct hitrace__span *span = sender->queue.first;
  for (; span != NULL; span = span->next) {
    if (!span->may_be_root) continue;
    span->may_be_root = false;
    const struct hitrace__chain *chain =
        hitrace__chains_so_far(sender->chains, span->chain);
    if (chain == NULL || chain->summary->root_id != span->id) continue;
    if (!hitrace__label_is(chain->summary->name, span->texts.name)) {
      hitrace__put_string_attribute(&span->of_chain, "hitrace.chain.name",
                                    hitrace__label_text(chain->summary->name));
    }
    if (chain->cause_count != 0) put_cause(&span->of_chain, &chain->causes[0]);
  }
}

enum hitrace__send_progress hitrace__sender_fill(struct hitrace__sender *sender,
                                                 struct hitrace__reader *reader,
                                                 size_t batch_spans) {
  const enum hitrace__send_progress progress =
      read_some(sender, reader, batch_spans);
  explain_roots(sender);
  return progress;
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
    const uint64_t hanging = hitrace__hanging_key(key.a);
    if (open->was_hanging) hitrace__put_bytes(owed, &hanging, sizeof hanging);
    put_due_notes(owed, open->notes.first);
  }
  for (const struct hitrace__span *span = sender->queue.first; span != NULL;
       span = span->next) {
    hitrace__put_bytes(owed, &span->id, sizeof span->id);
    put_due_notes(owed, span->notes.first);
  }
  hitrace__hold_save(&sender->hold, kept);
}
