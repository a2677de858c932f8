#include "reader/send/slice_span.h"

#include <stdlib.h>

#include "common/format.h"
#include "reader/analysis/summary.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

struct failure {
  struct hitrace__text type, message, stack;
  bool has_failed;
};

static bool has(const struct hitrace__slice *slice, const char *key) {
  return hitrace__slice_attribute(slice, key).type != HITRACE__VALUE_NONE;
}

/* Keys must be unique, and the app's own value stands. */
static void add_string(struct hitrace__output *out,
                       const struct hitrace__slice *slice, const char *key,
                       struct hitrace__text value) {
  if (value.size == 0 || has(slice, key)) return;
  hitrace__put_string_attribute(out, key, value);
}

/* OpenTelemetry requires it of a client. The app records only its parts. */
static void put_full_url(struct hitrace__output *out,
                         const struct hitrace__slice *slice) {
  const struct hitrace__text scheme =
      hitrace__slice_attribute(slice, "url.scheme").string;
  const struct hitrace__text host =
      hitrace__slice_attribute(slice, "server.address").string;
  const struct hitrace__text path = hitrace__request_path(slice);
  const int64_t port = hitrace__slice_attribute(slice, "server.port").integer;
  if (scheme.size == 0 || host.size == 0 || has(slice, "url.full")) return;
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
    hitrace__put_string_attribute(out, "url.full",
                                  (struct hitrace__text){url.data, url.size});
  }
  out->failed |= url.failed;
  free(url.data);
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

static bool remove_start(struct hitrace__text *text,
                         struct hitrace__text start) {
  if (text->size < start.size ||
      !hitrace__text_equal(hitrace__text_at(text->data, start.size), start)) {
    return false;
  }
  if (start.size == 0) return true;
  *text = hitrace__text_at(text->data + start.size, text->size - start.size);
  return true;
}

/* "TypeError: boom" has the message "boom". */
static struct failure failure_from(struct hitrace__text error,
                                   struct hitrace__text type,
                                   struct hitrace__text stack) {
  struct hitrace__text message = error;
  const bool has_type = type.size != 0 && remove_start(&message, type) &&
                        remove_start(&message, hitrace__text_of(": "));
  return (struct failure){type, has_type ? message : error, stack, true};
}

static void put_stack(struct hitrace__output *out,
                      const struct hitrace__stack *stack) {
  for (uint32_t i = 0; stack != NULL && i < stack->count; i++) {
    const struct hitrace__frame *frame = &stack->frames[i];
    const struct hitrace__place *place = frame->place;
    hitrace__put(out, "\n    at ");
    hitrace__put_bytes(out, frame->function.data, frame->function.size);
    if (place == NULL || place->file.size == 0) continue;
    hitrace__put(out, " (");
    hitrace__put_bytes(out, place->file.data, place->file.size);
    if (place->line != 0) {
      hitrace__put_char(out, ':');
      hitrace__put_uint(out, place->line);
    }
    hitrace__put_char(out, ')');
  }
}

/* An uncaught error has its own type. Any other death has its reason for one.
 * The result points into `words`. */
static struct failure failure_by(const struct hitrace__death *death,
                                 struct hitrace__output *words) {
  struct hitrace__text type =
      hitrace__text_of(hitrace__death_reason_name(death->reason));
  const struct hitrace__text error = death->error;
  if (death->reason == HITRACE__DEATH_EXCEPTION && error.size != 0) {
    hitrace__put_bytes(words, error.data, error.size);
    const char *colon = memchr(error.data, ':', error.size);
    const size_t size = colon != NULL ? (size_t)(colon - error.data) : 0;
    if (size != 0 && memchr(error.data, ' ', size) == NULL) {
      type = hitrace__text_at(error.data, size);
    }
  } else {
    hitrace__put(words, "its process ");
    hitrace__put_death(words, death);
  }
  const size_t line_size = words->size;
  put_stack(words, death->stack);
  return failure_from(
      hitrace__text_at(words->data, line_size), type,
      hitrace__text_at(words->data, words->size > line_size ? words->size : 0));
}

static struct failure failure_of(const struct hitrace__slice *slice,
                                 const struct hitrace__slice_fate *fate,
                                 struct hitrace__output *words) {
  words->size = 0;
  if (fate->death != NULL) return failure_by(fate->death, words);
  if (slice->failed) {
    return failure_from(slice->error, slice->error_type, slice->stack);
  }
  if (fate->hangs || !hitrace__is_cut_off(slice)) return (struct failure){0};
  return (struct failure){.message = hitrace__text_of(
                              "unfinished: its thread or process ended first"),
                          .has_failed = true};
}

/* The conventions want no message that only repeats `error.type`, as "HTTP 500"
 * and "ECONNREFUSED" do. */
static struct hitrace__text status_message(const struct hitrace__slice *slice,
                                           struct hitrace__text message) {
  struct hitrace__text rest = message;
  remove_start(&rest, hitrace__text_of("HTTP "));
  const bool repeats = hitrace__text_equal(
      rest, hitrace__slice_attribute(slice, "error.type").string);
  return repeats ? hitrace__text_of("") : message;
}

/* What the conventions ask for, and a span of OpenTelemetry's API has already
 * or was meant to lack. */
static void put_conventional(struct hitrace__output *out,
                             const struct hitrace__slice *slice,
                             const struct failure *failure) {
  if (kind_of(slice) == HITRACE__SLICE_CLIENT) put_full_url(out, slice);
  if (!has(slice, "thread.id") && !has(slice, "thread.name")) {
    hitrace__put_thread_attributes(out, slice->begin.thread);
  }
  if (!failure->has_failed) return;
  add_string(
      out, slice, "error.type",
      failure->type.size != 0 ? failure->type : hitrace__text_of("_OTHER"));
}

static void put_own(struct hitrace__output *out,
                    const struct hitrace__slice *slice,
                    const struct hitrace__details *details, bool hangs) {
  add_string(out, slice, "hitrace.category", details->category);
  add_string(out, slice, "hitrace.args", details->args);
  add_string(out, slice, "hitrace.cancelled", slice->cancel_reason);
  if (slice->outcome == HITRACE__OUTCOME_ENDED) return;
  add_string(out, slice, "hitrace.outcome",
             hitrace__text_of(hitrace__outcome_name(
                 hangs ? HITRACE__OUTCOME_UNFINISHED : slice->outcome)));
}

/* Takes the attributes that have been written to the maker. */
static struct hitrace__span *add_note(struct hitrace__span_maker *maker,
                                      struct hitrace__span_list *list,
                                      const struct hitrace__slice *slice,
                                      struct hitrace__text name) {
  struct hitrace__span *note = hitrace__span_new(
      maker, &slice->begin, (struct hitrace__span_texts){.name = name});
  if (note != NULL) hitrace__span_push(list, note);
  return note;
}

static bool add_slice_events(struct hitrace__span_maker *maker,
                             struct hitrace__span_list *list,
                             const struct hitrace__slice *slice,
                             struct hitrace__text events) {
  struct hitrace__slice_event event;
  while (hitrace__next_slice_event(&events, &event)) {
    hitrace__put_bytes(&maker->attributes, event.attributes.data,
                       event.attributes.size);
    struct hitrace__span *note = add_note(maker, list, slice, event.name);
    if (note == NULL) return false;
    note->start_ns += hitrace__elapsed(slice->begin.time_ns, event.time_ns);
    if (event.given_ns > 0) note->start_ns = (uint64_t)event.given_ns;
    note->dropped_attributes = event.dropped;
    note->trace = event.trace;
    note->id = event.id;
  }
  return true;
}

static bool add_exception(struct hitrace__span_maker *maker,
                          struct hitrace__span *span,
                          const struct hitrace__slice *slice,
                          const struct failure *failure) {
  if (failure->stack.size == 0) return true;
  struct hitrace__output *out = &maker->attributes;
  hitrace__put_string_attribute(out, "exception.type", failure->type);
  hitrace__put_string_attribute(out, "exception.message", failure->message);
  hitrace__put_string_attribute(out, "exception.stacktrace", failure->stack);
  struct hitrace__span *note =
      add_note(maker, &span->notes, slice, hitrace__text_of("exception"));
  if (note != NULL) note->start_ns = span->end_ns;
  return note != NULL;
}

static void set_times(struct hitrace__span *span,
                      const struct hitrace__event *end,
                      int64_t given_start_ns) {
  const struct hitrace__slice *slice = end->slice;
  span->end_ns +=
      hitrace__elapsed(slice->begin.time_ns, hitrace__open_until(slice));
  if (given_start_ns > 0) span->start_ns = (uint64_t)given_start_ns;
  if (span->texts.scope.size != 0) {
    const int64_t given_end_ns = hitrace__event_details(end).given_ns;
    if (given_end_ns > 0) span->end_ns = (uint64_t)given_end_ns;
  }
  if (span->end_ns < span->start_ns) span->end_ns = span->start_ns;
}

struct hitrace__span *hitrace__span_of_slice(
    struct hitrace__span_maker *maker, const struct hitrace__event *end,
    const struct hitrace__slice_fate *fate) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__details details = hitrace__event_details(&slice->begin);
  const struct failure failure = failure_of(slice, fate, &maker->words);
  maker->attributes.failed |= maker->words.failed;
  const bool is_of_api = details.scope.size != 0;
  struct hitrace__output *out = &maker->attributes;
  hitrace__put_bytes(out, slice->attributes.data, slice->attributes.size);
  if (!is_of_api) put_conventional(out, slice, &failure);
  put_own(out, slice, &details, fate->hangs);
  const struct hitrace__span_texts texts = {
      slice->name,
      is_of_api || !failure.has_failed ? failure.message
                                       : status_message(slice, failure.message),
      details.scope, details.scope_version};
  struct hitrace__span *span = hitrace__span_new(maker, &slice->begin, texts);
  if (span == NULL) return NULL;
  span->trace = slice->trace;
  span->id = slice->id;
  span->kind = kind_of(slice);
  span->status = failure.has_failed ? HITRACE__SPAN_ERROR
                 : slice->is_ok     ? HITRACE__SPAN_OK
                                    : HITRACE__SPAN_UNSET;
  span->remote_parent = slice->remote_parent;
  span->dropped_attributes = slice->dropped.attributes;
  span->dropped_notes = slice->dropped.events;
  span->dropped_links = slice->dropped.links;
  set_times(span, end, details.given_ns);
  if (add_slice_events(maker, &span->notes, slice, slice->events) &&
      add_slice_events(maker, &span->links, slice, slice->links) &&
      add_exception(maker, span, slice, &failure)) {
    return span;
  }
  hitrace__span_free(span);
  return NULL;
}

bool hitrace__add_link(struct hitrace__span_maker *maker,
                       struct hitrace__span *span,
                       const struct hitrace__slice *slice,
                       struct hitrace__span_link to) {
  struct hitrace__span *link =
      add_note(maker, &span->links, slice, hitrace__text_of(""));
  if (link == NULL) return false;
  link->trace = to.trace;
  link->id = to.id;
  return true;
}
