#include "reader/model/json.h"

#include <math.h>

#include "reader/model/arguments.h"

void hitrace__json_hex(struct hitrace__output *out, const char *key,
                       uint64_t value, size_t width) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_hex(out, value, width);
  hitrace__put_char(out, '"');
}

void hitrace__json_slice_id(struct hitrace__output *out, const char *key,
                            uint64_t id) {
  if (id != 0) hitrace__json_hex(out, key, id, HITRACE__WORD_DIGITS);
}

void hitrace__json_trace_id(struct hitrace__output *out, const char *key,
                            struct hitrace__trace_id id) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_trace_id(out, id);
  hitrace__put_char(out, '"');
}

void hitrace__json_double(struct hitrace__output *out, double value) {
  const char *quote = isfinite(value) ? "" : "\"";
  hitrace__put(out, quote);
  hitrace__put_double(out, value);
  hitrace__put(out, quote);
}

static void put_offset(struct hitrace__output *out,
                       const struct hitrace__slice *slice, int64_t time_ns,
                       const void *context) {
  (void)context;
  hitrace__json_count(out, "offsetNs",
                      hitrace__elapsed(slice->begin.time_ns, time_ns));
}

static const struct hitrace__json_numbers plain_numbers = {
    hitrace__put_int, hitrace__json_double, put_offset, NULL};

static void put_scalar(struct hitrace__output *out,
                       const struct hitrace__attribute *value,
                       const struct hitrace__json_numbers *numbers) {
  if (value->type == HITRACE__VALUE_STRING) {
    hitrace__put_json(out, value->string);
  } else if (value->type == HITRACE__VALUE_INTEGER) {
    numbers->integer(out, value->integer);
  } else if (value->type == HITRACE__VALUE_DOUBLE) {
    numbers->real(out, value->real);
  } else {
    hitrace__put_attribute_value(out, value);
  }
}

static void put_array(struct hitrace__output *out,
                      struct hitrace__text elements,
                      const struct hitrace__json_numbers *numbers) {
  struct hitrace__attribute element;
  hitrace__put_char(out, '[');
  for (bool first = true; hitrace__next_element(&elements, &element);
       first = false) {
    if (!first) hitrace__put_char(out, ',');
    put_scalar(out, &element, numbers);
  }
  hitrace__put_char(out, ']');
}

void hitrace__json_attributes(struct hitrace__output *out,
                              struct hitrace__text fields,
                              const struct hitrace__json_numbers *numbers) {
  if (numbers == NULL) numbers = &plain_numbers;
  struct hitrace__attribute attribute;
  bool any = false;
  for (; hitrace__next_attribute(&fields, &attribute); any = true) {
    if (!any) hitrace__json_key(out, "attributes");
    hitrace__put_char(out, any ? ',' : '{');
    hitrace__put_json(out, attribute.key);
    hitrace__put_char(out, ':');
    if (attribute.type == HITRACE__VALUE_ARRAY) {
      put_array(out, attribute.elements, numbers);
    } else {
      put_scalar(out, &attribute, numbers);
    }
  }
  if (any) hitrace__put_char(out, '}');
}

static void put_unless_zero(struct hitrace__output *out, const char *key,
                            uint32_t count) {
  if (count != 0) hitrace__json_count(out, key, count);
}

static void put_slice_events(struct hitrace__output *out,
                             const struct hitrace__slice *slice, bool are_links,
                             const struct hitrace__json_numbers *numbers) {
  struct hitrace__text list = are_links ? slice->links : slice->events;
  if (list.size == 0) return;
  hitrace__json_key(out, are_links ? "links" : "events");
  hitrace__put_char(out, '[');
  struct hitrace__slice_event event;
  while (hitrace__next_slice_event(&list, &event)) {
    hitrace__json_row(out);
    if (are_links) {
      hitrace__json_trace_id(out, "traceId", event.trace);
      hitrace__json_hex(out, "sliceId", event.id, HITRACE__WORD_DIGITS);
    } else {
      hitrace__json_name(out, "name", event.name);
      numbers->time(out, slice, event.time_ns, numbers->context);
    }
    hitrace__json_attributes(out, event.attributes, numbers);
    put_unless_zero(out, "droppedAttributes", event.dropped);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

void hitrace__json_annotations_with(
    struct hitrace__output *out, const struct hitrace__slice *slice,
    const struct hitrace__json_numbers *numbers) {
  hitrace__json_attributes(out, slice->attributes, numbers);
  put_slice_events(out, slice, false, numbers);
  put_slice_events(out, slice, true, numbers);
  hitrace__json_text(out, "stack", slice->stack);
  hitrace__json_text(out, "cancelled", slice->cancel_reason);
  if (!hitrace__has_dropped(slice)) return;
  hitrace__json_key(out, "dropped");
  hitrace__put_char(out, '{');
  put_unless_zero(out, "attributes", slice->dropped.attributes);
  put_unless_zero(out, "events", slice->dropped.events);
  put_unless_zero(out, "links", slice->dropped.links);
  hitrace__put_char(out, '}');
}

void hitrace__json_annotations(struct hitrace__output *out,
                               const struct hitrace__slice *slice) {
  hitrace__json_annotations_with(out, slice, &plain_numbers);
}

void hitrace__json_row(struct hitrace__output *out) {
  if (out->failed) return;
  hitrace__put(out, out->data[out->size - 1] == '[' ? "{" : ",{");
}

void hitrace__json_process(struct hitrace__output *out,
                           const struct hitrace__process *process) {
  hitrace__json_name(out, "process", hitrace__text_of(process->label));
  hitrace__json_count(out, "pid", process->pid);
}

void hitrace__json_thread(struct hitrace__output *out,
                          const struct hitrace__thread *thread) {
  hitrace__json_process(out, thread->process);
  hitrace__json_name(out, "thread", hitrace__text_of(thread->name));
  hitrace__json_count(out, "tid", thread->tid);
}

static void put_flag(struct hitrace__output *out, const char *key) {
  hitrace__json_key(out, key);
  hitrace__put(out, "true");
}

void hitrace__json_arguments(struct hitrace__output *out,
                             const struct hitrace__event *event) {
  static const struct hitrace__argument_writer writer = {
      .text = hitrace__json_text,
      .hex = hitrace__json_hex,
      .trace_id = hitrace__json_trace_id,
      .integer = hitrace__json_int,
      .flag = put_flag,
      .annotations = hitrace__json_annotations,
  };
  hitrace__put(out, ",\"args\":{");
  hitrace__put_arguments(out, &writer, event);
  hitrace__put_char(out, '}');
}
