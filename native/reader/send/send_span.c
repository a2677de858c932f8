#include "reader/send/send_span.h"

#include <stdlib.h>

#include "common/format.h"

enum { CLOCK_STEP_NS = 1000000, OFFSET_BITS = 16 };
/* W3C trace flags. */
enum { SAMPLED = 0x01, RANDOM = 0x02 };

void hitrace__put_thread_attributes(struct hitrace__output *out,
                                    const struct hitrace__thread *thread) {
  hitrace__put_integer_attribute(out, "thread.id", thread->tid);
  hitrace__put_string_attribute(out, "thread.name",
                                hitrace__text_of(thread->name));
}

/* The timeline keeps children inside their parents to the nanosecond. But once
 * the wall clock has been set, backends must get the corrected time. */
static uint64_t unix_time(const struct hitrace__span_maker *maker,
                          const struct hitrace__event *event) {
  const uint64_t steady =
      (uint64_t)event->time_ns + (uint64_t)maker->wall_offset_ns;
  const uint64_t wall = (uint64_t)event->wall_ns;
  const uint64_t step = wall > steady ? wall - steady : steady - wall;
  return step > CLOCK_STEP_NS ? wall : steady;
}

/* A trace id of hitrace's own making ends in 56 random bits. */
static uint8_t flags_of(const struct hitrace__read_id *id) {
  if (!id->valid) return SAMPLED | RANDOM;
  return id->trace_flags | (hitrace__is_foreign(id) ? 0 : RANDOM);
}

static struct hitrace__text keep(char **room, struct hitrace__text text) {
  const struct hitrace__text kept = {*room, text.size};
  if (text.data != NULL) memcpy(*room, text.data, text.size);
  *room += text.size;
  return kept;
}

struct hitrace__span *hitrace__span_new(struct hitrace__span_maker *maker,
                                        const struct hitrace__event *start,
                                        struct hitrace__span_texts texts) {
  const struct hitrace__text attributes = {maker->attributes.data,
                                           maker->attributes.size};
  maker->attributes.size = 0;
  if (maker->attributes.failed) return NULL;
  struct hitrace__span *span =
      malloc(sizeof *span + texts.name.size + texts.message.size +
             texts.scope.size + texts.scope_version.size + attributes.size);
  if (span == NULL) return NULL;
  const uint64_t start_ns = unix_time(maker, start);
  *span = (struct hitrace__span){
      .process = start->source->process,
      .trace = start->id.trace,
      .parent_id = start->parent_id,
      .start_ns = start_ns,
      .end_ns = start_ns,
      .trace_flags = flags_of(&start->id),
  };
  char *room = span->room;
  span->texts.name = keep(&room, texts.name);
  span->texts.message = keep(&room, texts.message);
  span->texts.scope = keep(&room, texts.scope);
  span->texts.scope_version = keep(&room, texts.scope_version);
  span->attributes = keep(&room, attributes);
  return span;
}

/* Also that of the span that is made for the note. */
static uint64_t note_id(const struct hitrace__event *event) {
  const uint64_t place = event->sequence << OFFSET_BITS | event->offset;
  return hitrace__mix(hitrace__mix(event->source->key) + place) | 1;
}

static const char *level_name(const struct hitrace__event *log) {
  static const char *const names[] = {"DEBUG", "INFO", "WARN", "ERROR",
                                      "FATAL"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (names[i][0] == hitrace__log_letter(log)) return names[i];
  }
  return "";
}

struct hitrace__span *hitrace__note_of(struct hitrace__span_maker *maker,
                                       const struct hitrace__event *event) {
  const struct hitrace__details details = hitrace__event_details(event);
  struct hitrace__output *out = &maker->attributes;
  const bool is_log = event->type == HITRACE__READ_LOG;
  if (is_log) {
    hitrace__put_string_attribute(out, "hitrace.log.level",
                                  hitrace__text_of(level_name(event)));
    hitrace__put_string_attribute(out, "hitrace.log.tag", event->name);
    hitrace__put_integer_attribute(out, "hitrace.log.domain",
                                   event->value.integer);
  } else {
    hitrace__put_string_attribute(out, "hitrace.event.domain",
                                  details.category);
    hitrace__put_integer_attribute(out, "hitrace.event.type",
                                   event->value.integer);
    hitrace__put_string_attribute(out, "hitrace.event.params", details.text);
  }
  struct hitrace__span *note =
      hitrace__span_new(maker, event,
                        (struct hitrace__span_texts){
                            .name = is_log ? details.text : event->name});
  if (note != NULL) note->id = note_id(event);
  return note;
}

struct hitrace__span *hitrace__span_for_note(
    struct hitrace__span_maker *maker, const struct hitrace__event *event) {
  hitrace__put_thread_attributes(&maker->attributes, event->thread);
  const char *name = event->type == HITRACE__READ_LOG ? "log" : "app event";
  struct hitrace__span *span = hitrace__span_new(
      maker, event,
      (struct hitrace__span_texts){.name = hitrace__text_of(name)});
  if (span != NULL) span->id = note_id(event);
  return span;
}

void hitrace__span_free(struct hitrace__span *span) {
  if (span == NULL) return;
  while (span->notes.first != NULL) free(hitrace__span_shift(&span->notes));
  while (span->links.first != NULL) free(hitrace__span_shift(&span->links));
  free(span->of_chain.data);
  free(span);
}

static size_t bytes_of(const struct hitrace__span *span) {
  const char *end = span->attributes.data + span->attributes.size;
  return sizeof *span + (size_t)(end - span->room) + span->notes.bytes +
         span->links.bytes;
}

void hitrace__span_push(struct hitrace__span_list *list,
                        struct hitrace__span *span) {
  span->next = NULL;
  *(list->first != NULL ? &list->last->next : &list->first) = span;
  list->last = span;
  list->count++;
  list->bytes += bytes_of(span);
}

struct hitrace__span *hitrace__span_shift(struct hitrace__span_list *list) {
  struct hitrace__span *span = list->first;
  if (span == NULL) return NULL;
  list->first = span->next;
  list->count--;
  list->bytes -= bytes_of(span);
  return span;
}

void hitrace__span_list_free(struct hitrace__span_list *list) {
  while (list->first != NULL) hitrace__span_free(hitrace__span_shift(list));
}

void hitrace__merge_notes(struct hitrace__span_list *notes,
                          struct hitrace__span_list *other) {
  struct hitrace__span_list own = *notes;
  *notes = (struct hitrace__span_list){0};
  while (own.first != NULL || other->first != NULL) {
    const bool is_own_next =
        other->first == NULL ||
        (own.first != NULL && own.first->start_ns <= other->first->start_ns);
    hitrace__span_push(notes, hitrace__span_shift(is_own_next ? &own : other));
  }
}
