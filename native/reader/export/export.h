/* Turns a reader's events into bytes, a piece at a time. */
#ifndef HITRACE_READER_EXPORT_H
#define HITRACE_READER_EXPORT_H

#include "reader/stream/reader.h"

/* Each function gets the same `state_size` bytes, zeroed at first. Only
 * `event` is required. On running out of memory they set `out->failed`. */
struct hitrace__format {
  size_t state_size;
  void (*start)(void *state, const struct hitrace__reader *reader,
                struct hitrace__output *out);
  void (*event)(void *state, const struct hitrace__event *event,
                struct hitrace__output *out);
  void (*finish)(void *state, struct hitrace__output *out);
  /* Frees what the state points to, whether or not `finish` was reached. */
  void (*release)(void *state);
};

extern const struct hitrace__format hitrace__text_format;
extern const struct hitrace__format hitrace__json_format;
extern const struct hitrace__format hitrace__log_format;
extern const struct hitrace__format hitrace__event_format;

/* A counter's value or a task id, in decimal. */
static inline void hitrace__put_value(struct hitrace__output *out,
                                      const struct hitrace__event *event) {
  if (event->type == HITRACE__READ_COUNTER && event->real) {
    hitrace__put_double(out, event->value.real);
  } else {
    hitrace__put_int(out, event->value.integer);
  }
}

struct hitrace__export {
  const struct hitrace__format *format;
  void *state;
  struct hitrace__output out;
  bool done;
};

/* Returns false when out of memory. Free the export either way. */
bool hitrace__export_start(struct hitrace__export *job,
                           const struct hitrace__format *format,
                           const struct hitrace__reader *reader);

/* Adds a piece to `job->out`, which the caller drains, or sets `job->done`. */
void hitrace__export_step(struct hitrace__export *job,
                          struct hitrace__reader *reader);

void hitrace__export_free(struct hitrace__export *job);

#endif
