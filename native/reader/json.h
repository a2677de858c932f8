/* Writes the members of a JSON object whose `{` is still in the buffer. */
#ifndef HITRACE_READER_JSON_H
#define HITRACE_READER_JSON_H

#include "reader/escape.h"
#include "reader/event.h"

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

/* Leaves out an empty one. */
static inline void hitrace__json_text(struct hitrace__output *out,
                                      const char *key,
                                      struct hitrace__text text) {
  if (text.size == 0) return;
  hitrace__json_key(out, key);
  hitrace__put_json(out, text);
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

/* Writes "attributes", if any of the `count` events' fields has one. They get
 * an object of their own, so that no key can pass for one of ours. */
void hitrace__json_attributes(struct hitrace__output *out,
                              const struct hitrace__text *fields, size_t count,
                              void (*put_integer)(struct hitrace__output *,
                                                  int64_t));

#endif
