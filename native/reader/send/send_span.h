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

/* OpenTelemetry's status codes. */
enum hitrace__span_status {
  HITRACE__SPAN_UNSET,
  HITRACE__SPAN_OK,
  HITRACE__SPAN_ERROR,
};

struct hitrace__span_texts {
  struct hitrace__text name;
  struct hitrace__text message; /* of the status */
  struct hitrace__text scope, scope_version;
};

/* A span's events are notes: its slice's own, its log lines and its app events.
 * A note has a span's shape, of which only the start, name and attributes are
 * sent. So has a link, with the trace, id and attributes. */
struct hitrace__span {
  struct hitrace__span *next;
  struct hitrace__span_list notes, links;
  const struct hitrace__process *process;
  struct hitrace__trace_id trace;
  uint64_t id, parent_id;
  uint64_t start_ns, end_ns; /* Unix time */
  struct hitrace__span_texts texts;
  struct hitrace__text attributes; /* for hitrace__next_attribute */
  /* Further attributes, which a root gets just before it goes out. */
  struct hitrace__output of_chain;
  uint64_t chain; /* its hitrace__summary_key */
  uint32_t dropped_attributes, dropped_notes, dropped_links;
  uint8_t kind;   /* a hitrace__slice_kind */
  uint8_t status; /* a hitrace__span_status */
  uint8_t trace_flags;
  bool remote_parent;
  bool may_be_root; /* and has not been given its cause */
  /* No earlier run has dealt with it. */
  bool due;
  char room[];
};

struct hitrace__span_maker {
  int64_t wall_offset_ns; /* of the reader's overview */
  struct hitrace__output attributes;
  struct hitrace__output words; /* of a death */
};

/* Starts where `start` happened, and takes the attributes that have been
 * written to the maker. These functions return NULL when out of memory. */
struct hitrace__span *hitrace__span_new(struct hitrace__span_maker *maker,
                                        const struct hitrace__event *start,
                                        struct hitrace__span_texts texts);

/* For a log line or an app event. */
struct hitrace__span *hitrace__note_of(struct hitrace__span_maker *maker,
                                       const struct hitrace__event *event);
/* A span of no length, to carry a note that its own span cannot. */
struct hitrace__span *hitrace__span_for_note(
    struct hitrace__span_maker *maker, const struct hitrace__event *event);

void hitrace__span_free(struct hitrace__span *span);

void hitrace__put_thread_attributes(struct hitrace__output *out,
                                    const struct hitrace__thread *thread);

/* A span must not grow while it is in a list, apart from its `cause`. */
void hitrace__span_push(struct hitrace__span_list *list,
                        struct hitrace__span *span);
/* Takes the first, or returns NULL. */
struct hitrace__span *hitrace__span_shift(struct hitrace__span_list *list);
void hitrace__span_list_free(struct hitrace__span_list *list);

/* Moves all of `other` into `notes`. Both are in time order, and stay so. */
void hitrace__merge_notes(struct hitrace__span_list *notes,
                          struct hitrace__span_list *other);

#endif
