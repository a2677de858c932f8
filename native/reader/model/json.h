/* Writes the members of a JSON object whose `{` is still in the buffer. */
#ifndef HITRACE_READER_JSON_H
#define HITRACE_READER_JSON_H

#include "reader/base/escape.h"
#include "reader/model/event.h"

/* Writes a comma if one is needed, the key and a colon. */
static inline void hitrace__json_key(struct hitrace__output *out,
                                     const char *key) {
  if (!out->failed && out->data[out->size - 1] != '{') {
    hitrace__put_char(out, ',');
  }
  hitrace__put_char(out, '"');
  hitrace__put(out, key);
  hitrace__put(out, "\":");
}

static inline void hitrace__json_name(struct hitrace__output *out,
                                      const char *key,
                                      struct hitrace__text text) {
  hitrace__json_key(out, key);
  hitrace__put_json(out, text);
}

/* The same, but leaves out an empty one. */
static inline void hitrace__json_text(struct hitrace__output *out,
                                      const char *key,
                                      struct hitrace__text text) {
  if (text.size != 0) hitrace__json_name(out, key, text);
}

static inline void hitrace__json_count(struct hitrace__output *out,
                                       const char *key, uint64_t count) {
  hitrace__json_key(out, key);
  hitrace__put_uint(out, count);
}

static inline void hitrace__json_int(struct hitrace__output *out,
                                     const char *key, int64_t value) {
  hitrace__json_key(out, key);
  hitrace__put_int(out, value);
}

/* Whether a double holds it, and no other integer, exactly. */
static inline bool hitrace__is_safe_integer(int64_t value) {
  const int64_t limit = INT64_C(1) << 53;
  return value > -limit && value < limit;
}

void hitrace__json_hex(struct hitrace__output *out, const char *key,
                       uint64_t value, size_t width);
/* Leaves out 0. */
void hitrace__json_slice_id(struct hitrace__output *out, const char *key,
                            uint64_t id);
void hitrace__json_trace_id(struct hitrace__output *out, const char *key,
                            struct hitrace__trace_id id);

/* A value alone. JSON has no NaN or infinity, so those become strings. */
void hitrace__json_double(struct hitrace__output *out, double value);

/* How a format writes the numbers that JSON cannot hold. */
struct hitrace__json_numbers {
  void (*integer)(struct hitrace__output *out, int64_t value);
  void (*real)(struct hitrace__output *out, double value);
  /* Writes the member that says when one of the slice's events happened. */
  void (*time)(struct hitrace__output *out, const struct hitrace__slice *slice,
               int64_t time_ns, const void *context);
  const void *context;
};

/* Writes "attributes", if `fields` has any. They get an object of their own,
 * so that no key can pass for one of ours. `numbers` can be NULL. */
void hitrace__json_attributes(struct hitrace__output *out,
                              struct hitrace__text fields,
                              const struct hitrace__json_numbers *numbers);

/* Writes whichever of "attributes", "events", "links", "stack", "cancelled" and
 * "dropped" the slice has. An event's "offsetNs" counts from the begin. */
void hitrace__json_annotations(struct hitrace__output *out,
                               const struct hitrace__slice *slice);
void hitrace__json_annotations_with(
    struct hitrace__output *out, const struct hitrace__slice *slice,
    const struct hitrace__json_numbers *numbers);

/* Opens an object in an array, after a comma if one is needed. */
void hitrace__json_row(struct hitrace__output *out);
/* "process" and "pid". */
void hitrace__json_process(struct hitrace__output *out,
                           const struct hitrace__process *process);
/* Those, and "thread" and "tid". */
void hitrace__json_thread(struct hitrace__output *out,
                          const struct hitrace__thread *thread);

/* "args", as arguments.h has them. */
void hitrace__json_arguments(struct hitrace__output *out,
                             const struct hitrace__event *event);

#endif
