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

void hitrace__json_attributes(struct hitrace__output *out,
                              const struct hitrace__text *fields, size_t count,
                              void (*put_integer)(struct hitrace__output *,
                                                  int64_t)) {
  struct hitrace__attribute attribute;
  bool any = false;
  for (size_t i = 0; i < count; i++) {
    struct hitrace__text rest = fields[i];
    while (hitrace__next_attribute(&rest, &attribute)) {
      if (!any) hitrace__json_key(out, "attributes");
      hitrace__put(out, any ? "," : "{");
      any = true;
      hitrace__put_json(out, attribute.key);
      hitrace__put_char(out, ':');
      if (attribute.is_integer) {
        put_integer(out, attribute.integer);
      } else {
        hitrace__put_json(out, attribute.string);
      }
    }
  }
  if (any) hitrace__put_char(out, '}');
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

static void put_slice_attributes(struct hitrace__output *out,
                                 const struct hitrace__text fields[2]) {
  hitrace__json_attributes(out, fields, 2, hitrace__put_int);
}

void hitrace__json_arguments(struct hitrace__output *out,
                             const struct hitrace__event *event) {
  static const struct hitrace__argument_writer writer = {
      .text = hitrace__json_text,
      .hex = hitrace__json_hex,
      .trace_id = hitrace__json_trace_id,
      .integer = hitrace__json_int,
      .flag = put_flag,
      .attributes = put_slice_attributes,
  };
  hitrace__put(out, ",\"args\":{");
  hitrace__put_arguments(out, &writer, event);
  hitrace__put_char(out, '}');
}
