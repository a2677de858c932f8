#include "reader/send/send_span.h"

#include <stdlib.h>

#include "common/format.h"

enum { CLOCK_STEP_NS = 1000000, SAMPLED = 0x01, OFFSET_BITS = 16 };
enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* OpenTelemetry requires it of a client. The app records only its parts. */
static void put_full_url(struct hitrace__output *out,
                         const struct hitrace__slice *slice) {
  const struct hitrace__event *begin = &slice->begin;
  const struct hitrace__text scheme =
      hitrace__find_attribute(begin, "url.scheme").string;
  const struct hitrace__text host =
      hitrace__find_attribute(begin, "server.address").string;
  const struct hitrace__text path = hitrace__request_path(slice);
  const int64_t port = hitrace__find_attribute(begin, "server.port").integer;
  if (scheme.size == 0 || host.size == 0) return;
  const bool is_ipv6 =
      memchr(host.data, ':', host.size) != NULL && host.data[0] != '[';
  const bool is_https = hitrace__text_equal(scheme, hitrace__text_of("https"));
  struct hitrace__output url = {0};
  hitrace__put_bytes(&url, scheme.data, scheme.size);
  hitrace__put(&url, is_ipv6 ? "://[" : "://");
  hitrace__put_bytes(&url, host.data, host.size);
  if (is_ipv6) hitrace__put_char(&url, ']');
  if (port > 0 && port != (is_https ? HTTPS_PORT : HTTP_PORT)) {
    hitrace__put_char(&url, ':');
    hitrace__put_int(&url, port);
  }
  if (path.size != 0 && path.data[0] == '/')
    hitrace__put_bytes(&url, path.data, path.size);
  if (url.data != NULL) {
    hitrace__put_string_attribute(out, "url.full", (struct hitrace__text){url.data, url.size});
  }
  out->failed |= url.failed;
  free(url.data);
}

static void put_thread(struct hitrace__output *out,
                       const struct hitrace__thread *thread) {
  hitrace__put_integer_attribute(out, "thread.id", thread->tid);
  hitrace__put_string_attribute(out, "thread.name", hitrace__text_of(thread->name));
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

static struct hitrace__text keep(char **room, struct hitrace__text text) {
  const struct hitrace__text kept = {*room, text.size};
  if (text.data != NULL) memcpy(*room, text.data, text.size);
  *room += text.size;
  return kept;
}

/* Takes the attributes that have been written to the maker. */
static struct hitrace__span *new_span(struct hitrace__span_maker *maker,
                                      const struct hitrace__event *start,
                                      struct hitrace__text name,
                                      struct hitrace__text error) {
  const struct hitrace__text attributes = {maker->attributes.data,
                                           maker->attributes.size};
  maker->attributes.size = 0;
  if (maker->attributes.failed) return NULL;
  struct hitrace__span *span =
      malloc(sizeof *span + name.size + error.size + attributes.size);
  if (span == NULL) return NULL;
  const uint64_t start_ns = unix_time(maker, start);
  *span = (struct hitrace__span){
      .process = start->source->process,
      .trace = start->id.trace,
      .parent_id = start->parent_id,
      .start_ns = start_ns,
      .end_ns = start_ns,
      .trace_flags = start->id.valid ? start->id.trace_flags : SAMPLED,
  };
  char *room = span->texts;
  span->name = keep(&room, name);
  span->error = keep(&room, error);
  span->attributes = keep(&room, attributes);
  return span;
}

bool hitrace__slice_went_wrong(const struct hitrace__slice *slice) {
  if (slice->outcome != HITRACE__OUTCOME_UNFINISHED) return slice->failed;
  const enum hitrace__source_state state = slice->begin.source->state;
  return state != HITRACE__SOURCE_STOPPED && state != HITRACE__SOURCE_FAILED &&
         state != HITRACE__SOURCE_SNAPSHOT;
}

static uint8_t kind_of(const struct hitrace__slice *slice) {
  const struct hitrace__event *begin = &slice->begin;
  if (begin->tracepoint && begin->name.size != 0) {
    return begin->name.data[0] == 'C' ? HITRACE__SLICE_CLIENT
                                      : HITRACE__SLICE_SERVER;
  }
  return slice->async && begin->detail <= HITRACE__SLICE_CONSUMER
             ? (uint8_t)begin->detail
             : HITRACE__SLICE_INTERNAL;
}

static struct hitrace__text error_of(const struct hitrace__event *end) {
  if (end->slice->failed) return end->slice->error;
  return hitrace__text_of(hitrace__slice_went_wrong(end->slice)
                              ? "unfinished: its thread or process ended first"
                              : "");
}

struct hitrace__span *hitrace__span_of_slice(struct hitrace__span_maker *maker,
                                             const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  const struct hitrace__details details = hitrace__event_details(begin);
  struct hitrace__output *out = &maker->attributes;
  hitrace__put_bytes(out, slice->attributes.data, slice->attributes.size);
  if (kind_of(slice) == HITRACE__SLICE_CLIENT) put_full_url(out, slice);
  put_thread(out, begin->thread);
  hitrace__put_string_attribute(out, "hitrace.category", details.category);
  hitrace__put_string_attribute(out, "hitrace.args", details.args);
  if (slice->outcome != HITRACE__OUTCOME_ENDED) {
    hitrace__put_string_attribute(out, "hitrace.outcome",
               hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  }
  struct hitrace__span *span =
      new_span(maker, begin, slice->name, error_of(end));
  if (span == NULL) return NULL;
  span->trace = slice->trace;
  span->id = slice->id;
  span->end_ns += hitrace__elapsed(begin->time_ns, hitrace__open_until(slice));
  span->kind = kind_of(slice);
  span->failed = hitrace__slice_went_wrong(slice);
  span->remote_parent = slice->remote_parent;
  return span;
}

uint64_t hitrace__note_id(const struct hitrace__event *event) {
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
    hitrace__put_string_attribute(out, "hitrace.log.level", hitrace__text_of(level_name(event)));
    hitrace__put_string_attribute(out, "hitrace.log.tag", event->name);
    hitrace__put_integer_attribute(out, "hitrace.log.domain", event->value.integer);
  } else {
    hitrace__put_string_attribute(out, "hitrace.event.domain", details.category);
    hitrace__put_integer_attribute(out, "hitrace.event.type", event->value.integer);
    hitrace__put_string_attribute(out, "hitrace.event.params", details.text);
  }
  struct hitrace__span *note =
      new_span(maker, event, is_log ? details.text : event->name,
               (struct hitrace__text){0});
  if (note != NULL) note->id = hitrace__note_id(event);
  return note;
}

struct hitrace__span *hitrace__span_for_note(
    struct hitrace__span_maker *maker, const struct hitrace__event *event) {
  put_thread(&maker->attributes, event->thread);
  const char *name = event->type == HITRACE__READ_LOG ? "log" : "app event";
  struct hitrace__span *span =
      new_span(maker, event, hitrace__text_of(name), (struct hitrace__text){0});
  if (span != NULL) span->id = hitrace__note_id(event);
  return span;
}

void hitrace__span_free(struct hitrace__span *span) {
  if (span == NULL) return;
  while (span->notes.first != NULL) free(hitrace__span_shift(&span->notes));
  free(span);
}

static size_t bytes_of(const struct hitrace__span *span) {
  return sizeof *span + span->name.size + span->error.size +
         span->attributes.size + span->notes.bytes;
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
