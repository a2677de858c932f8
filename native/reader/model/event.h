/* What the reader gives out: events, and the slices that pairs of them make.
 *
 * Times are on the reader's timeline: nanoseconds since the earliest boot in
 * the recording. Steps of the wall clock do not touch it.
 */
#ifndef HITRACE_READER_EVENT_H
#define HITRACE_READER_EVENT_H

#include "common/log_escape.h"
#include "common/text.h"
#include "reader/base/output.h"
#include "reader/model/attribute.h"
#include "reader/model/process.h"

enum hitrace__read_type {
  HITRACE__READ_END,
  HITRACE__READ_BEGIN,
  HITRACE__READ_ASYNC_BEGIN,
  HITRACE__READ_ASYNC_END,
  HITRACE__READ_COUNTER,
  HITRACE__READ_LOG,
  HITRACE__READ_APP_EVENT,
  HITRACE__READ_LINK,
  /* Those of common/annotation.h. The reader applies them to their slice. */
  HITRACE__READ_ANNOTATION = 16,
  HITRACE__READ_SLICE_EVENT,
  HITRACE__READ_SLICE_LINK,
  HITRACE__READ_STACK_PIECE,
  /* Not in the file: `slice` will get no end, and its `outcome` says why. So
   * every begin is followed by exactly one end or one of these. */
  HITRACE__READ_NO_END = UINT8_MAX,
};

enum {
  /* Past this many, the oldest open slice is given up as END_LOST. */
  HITRACE__MAX_OPEN_SLICES = 250000,
  /* A span is remembered while it has an open slice, and until this many
   * others have been used since. After that its slices can lack a parent. */
  HITRACE__REMEMBERED_SPANS = 90000,
};

/* Hex digits of a slice id, and of each half of a trace id. */
enum { HITRACE__WORD_DIGITS = 16 };

struct hitrace__trace_id {
  uint64_t high, low;
};

/* All zero outside a chain. */
struct hitrace__read_id {
  uint64_t chain;
  struct hitrace__trace_id trace;
  uint32_t span;
  uint32_t parent_span;
  uint16_t flags;      /* HiTraceFlag bits */
  uint8_t trace_flags; /* the W3C byte */
  bool valid;
};

/* Writes its 32 hex digits. */
void hitrace__put_trace_id(struct hitrace__output *out,
                           struct hitrace__trace_id id);

/* Whether its trace id has more to it than its chain id. */
static inline bool hitrace__is_foreign(const struct hitrace__read_id *id) {
  return id->trace.high != 0 || id->trace.low != id->chain;
}

struct hitrace__slice;

struct hitrace__event {
  enum hitrace__read_type type;
  uint8_t level; /* of a marker: 0 to 3, for D, I, C and M */
  /* The flags of common/format.h. */
  bool failed, own_task, tracepoint, real, cut, owns_span;
  /* At or before the position that the reader resumed from. */
  bool seen;
  /* As common/format.h has them for each type. See also `real`. */
  uint16_t detail;
  union {
    int64_t integer;
    uint64_t bits;
    double real;
  } value;
  int64_t time_ns; /* never less than that of this thread's previous event */
  int64_t wall_ns; /* Unix time as the writer's clock had it; this can step */
  /* An end has the name of its begin, if that was found. */
  struct hitrace__text name;
  struct hitrace__text fields; /* for hitrace__event_details */
  /* The id that was current. That of an end can differ from its begin's. */
  struct hitrace__read_id id;
  const struct hitrace__source *source;
  const struct hitrace__thread *thread;
  /* For begins, ends and NO_END. NULL for an end whose begin is missing. */
  struct hitrace__slice *slice;
  /* For annotations only: their slice, or NULL if it is not open. */
  struct hitrace__slice *annotated;
  /* The id of the slice that this event, or its slice, belongs under, or 0.
   * That slice can have ended, be filtered out, or be in no file we have. */
  uint64_t parent_id;
  /* With `source->key`, these name the record for good. */
  uint64_t sequence;
  uint32_t offset;
};

enum hitrace__outcome {
  HITRACE__OUTCOME_OPEN, /* not known yet */
  HITRACE__OUTCOME_ENDED,
  /* Certainly still open, in a live process. */
  HITRACE__OUTCOME_RUNNING,
  /* Certainly still open when its thread, process or recording ended. */
  HITRACE__OUTCOME_UNFINISHED,
  /* It may have ended among events that were overwritten or dropped. */
  HITRACE__OUTCOME_END_LOST,
};

/* "open", "ended", "running", "unfinished" or "lost". */
const char *hitrace__outcome_name(enum hitrace__outcome outcome);

/* Stays in place, with its texts, from its begin until the call of
 * hitrace__reader_next after its end or NO_END. The texts outside `begin` show
 * its present state, so each is good only until the next event. */
struct hitrace__slice {
  struct hitrace__event begin; /* has the parent, chain, thread and kind */
  uint64_t id;                 /* unique, not 0, and the same on every read */
  /* The chain's. Outside one, it is made from the outermost slice's id. */
  struct hitrace__trace_id trace;
  struct hitrace__text name;
  struct hitrace__text attributes;    /* each key once; see attribute.h */
  struct hitrace__text events, links; /* for hitrace__next_slice_event */
  /* If it failed: such as "TypeError: boom", "TypeError", and a JS stack. */
  struct hitrace__text error, error_type, stack;
  struct hitrace__text cancel_reason;
  /* Past the limits of common/annotation.h. */
  struct {
    uint32_t attributes, events, links;
  } dropped;
  enum hitrace__outcome outcome;
  bool async;
  bool failed;
  /* Its owner or its client gave it up, which is no failure. */
  bool cancelled;
  bool is_ok;         /* the app said so, through OpenTelemetry's API */
  bool has_own_name;  /* the app renamed it */
  bool was_annotated; /* between its begin and its end */
  /* A sync slice that ended under another chain, as when fibers switch. */
  bool crossed;
  bool is_aside; /* see HITRACE__SLICE_ASIDE */
  /* `begin.parent_id` came from a LINK_PARENT event. */
  bool remote_parent;
  /* Never before the begin. Without an end: how far we could follow it. */
  int64_t end_ns;
  /* For a sync slice: the one around it on its thread, of any chain, and how
   * many of those there are. */
  struct hitrace__slice *enclosing;
  uint32_t depth;
  /* Yours. Zero at the begin. */
  union {
    uint64_t number;
    void *pointer;
  } user[3];
};

/* The fields that an event has at most one of. Missing ones are empty. */
struct hitrace__details {
  struct hitrace__text category; /* or an app event's domain */
  struct hitrace__text args;
  struct hitrace__text text; /* a log message, or an app event's JSON */
  struct hitrace__text error, error_type;
  struct hitrace__text cancelled; /* the reason */
  struct hitrace__text rename, own_name;
  struct hitrace__text scope, scope_version;
  struct hitrace__trace_id trace; /* of LINK_FOLLOWS, or of a slice's link */
  uint64_t linked_id, foreign_id, parent_task;
  int64_t given_ns;
  uint32_t dropped;
  uint32_t attribute_count;
  bool keys_may_repeat;
  bool is_ok;
};

bool hitrace__fields_are_whole(struct hitrace__text fields);

struct hitrace__details hitrace__event_details(
    const struct hitrace__event *event);

/* One of a slice's events or links. */
struct hitrace__slice_event {
  int64_t time_ns;
  int64_t given_ns; /* the Unix time that the app gave it, or 0 */
  struct hitrace__text name, attributes;
  uint32_t dropped; /* attributes */
  /* Where a link points. */
  struct hitrace__trace_id trace;
  uint64_t id;
};

/* Takes the next off `*list`, a copy of a slice's `events` or `links`. */
bool hitrace__next_slice_event(struct hitrace__text *list,
                               struct hitrace__slice_event *event);

/* The attribute with that key, or one that is all zero. */
static inline struct hitrace__attribute hitrace__slice_attribute(
    const struct hitrace__slice *slice, const char *key) {
  return hitrace__attribute_in(slice->attributes, hitrace__text_of(key));
}

static inline bool hitrace__has_dropped(const struct hitrace__slice *slice) {
  return slice->dropped.attributes != 0 || slice->dropped.events != 0 ||
         slice->dropped.links != 0;
}

/* As hitrace__slice_attribute, for what one event has. */
static inline struct hitrace__attribute hitrace__find_attribute(
    const struct hitrace__event *event, const char *key) {
  return hitrace__attribute_in(event->fields, hitrace__text_of(key));
}

/* The `url.path` of an HTTP request's slice, or an empty text. */
struct hitrace__text hitrace__request_path(const struct hitrace__slice *slice);

/* "server" and so on for an async begin, "submit" and so on for a link, or
 * NULL for an internal slice and anything else. */
const char *hitrace__kind_name(const struct hitrace__event *event);

/* A log line's LogLevel, and its letter: D, I, W, E or F. */
static inline uint8_t hitrace__log_level(const struct hitrace__event *log) {
  return (uint8_t)log->detail;
}
char hitrace__log_letter(const struct hitrace__event *log);

/* False for a line that hitrace or the system logged. */
static inline bool hitrace__is_app_log(const struct hitrace__event *log) {
  return log->detail <= UINT8_MAX; /* its LogType is above the level */
}

/* True for a log line such as "HiTraceBegin", which a chain writes itself. */
bool hitrace__is_chain_message(const struct hitrace__event *event);

/* The name that a "HiTraceBegin" line gives its chain, or an empty text. */
struct hitrace__text hitrace__begun_name(const struct hitrace__event *event);

static inline bool hitrace__is_annotation(const struct hitrace__event *event) {
  return event->type >= HITRACE__READ_ANNOTATION &&
         event->type <= HITRACE__READ_STACK_PIECE;
}

/* The id that an event counts under: that of its slice's begin, if any. */
static inline const struct hitrace__read_id *hitrace__event_id(
    const struct hitrace__event *event) {
  if (event->slice != NULL) return &event->slice->begin.id;
  return hitrace__is_annotation(event) && event->annotated != NULL
             ? &event->annotated->begin.id
             : &event->id;
}

/* True for the last event of a slice: its end, or NO_END. */
static inline bool hitrace__closes_slice(const struct hitrace__event *event) {
  return event->slice != NULL && event->type != HITRACE__READ_BEGIN &&
         event->type != HITRACE__READ_ASYNC_BEGIN;
}

/* True for a log line or an app event. */
static inline bool hitrace__is_message(const struct hitrace__event *event) {
  return event->type == HITRACE__READ_LOG ||
         event->type == HITRACE__READ_APP_EVENT;
}

/* Whether the program chose the slice's task id, and so would know it. */
static inline bool hitrace__has_task_id(const struct hitrace__slice *slice) {
  return slice->async && !slice->begin.own_task && !slice->begin.tracepoint;
}

/* A slice whose end was lost may have ended at once, and must not look slow. */
static inline int64_t hitrace__open_until(const struct hitrace__slice *slice) {
  return slice->outcome == HITRACE__OUTCOME_END_LOST ? slice->begin.time_ns
                                                     : slice->end_ns;
}

/* Never negative, even between the times of a damaged file. */
static inline uint64_t hitrace__elapsed(int64_t from_ns, int64_t to_ns) {
  return to_ns > from_ns ? (uint64_t)to_ns - (uint64_t)from_ns : 0;
}

#endif
