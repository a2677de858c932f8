/* A slice as backends know it, with its own copy of every text. */
#ifndef HITRACE_READER_SEND_SPAN_H
#define HITRACE_READER_SEND_SPAN_H

#include "reader/base/output.h"
#include "reader/model/event.h"

struct hitrace__span;

/* Owns its spans. Zero is empty. */
struct hitrace__span_list {
  struct hitrace__span *first, *last;
  size_t count, bytes;
};

struct hitrace__span_link {
  struct hitrace__trace_id trace;
  uint64_t id; /* 0 for no link */
};

/* A log line or an app event is a note. It has the same shape, of which only
 * the id, start, name and attributes are sent. */
struct hitrace__span {
  struct hitrace__span *next;
  struct hitrace__span_list notes;
  const struct hitrace__process *process;
  struct hitrace__trace_id trace;
  uint64_t id, parent_id;
  struct hitrace__span_link follows;
  uint64_t start_ns, end_ns; /* Unix time */
  struct hitrace__text name, error;
  struct hitrace__text attributes; /* for hitrace__next_attribute */
  uint8_t kind;                    /* a hitrace__slice_kind */
  uint8_t trace_flags;
  bool failed, remote_parent;
  /* No earlier run has dealt with it. */
  bool due;
  char texts[];
};

struct hitrace__span_maker {
  int64_t wall_offset_ns; /* of the reader's overview */
  struct hitrace__output attributes;
};

/* These return NULL when out of memory. */
struct hitrace__span *hitrace__span_of_slice(struct hitrace__span_maker *maker,
                                             const struct hitrace__event *end);
struct hitrace__span *hitrace__note_of(struct hitrace__span_maker *maker,
                                       const struct hitrace__event *event);
/* A span of no length, to carry a note that its own span cannot. */
struct hitrace__span *hitrace__span_for_note(
    struct hitrace__span_maker *maker, const struct hitrace__event *event);

void hitrace__span_free(struct hitrace__span *span);

/* The id of a note, and of the span that is made for it. */
uint64_t hitrace__note_id(const struct hitrace__event *event);

/* It failed, or its thread or process died in the middle of it. */
bool hitrace__slice_went_wrong(const struct hitrace__slice *slice);

/* A span must not change while it is in a list. */
void hitrace__span_push(struct hitrace__span_list *list,
                        struct hitrace__span *span);
/* Takes the first, or returns NULL. */
struct hitrace__span *hitrace__span_shift(struct hitrace__span_list *list);
void hitrace__span_list_free(struct hitrace__span_list *list);

#endif
