/* The recording file, format 1. The core writes it and the reader reads it.
 *
 *   file    | header, 4096 bytes | chunk 0 | chunk 1 | ...
 *   chunk   | chunk header | record | record | ... | unpublished |
 *   record  | type | flags | size | body ...        (4-byte aligned)
 *
 * Numbers are little-endian. Times are nanoseconds of the host's
 * CLOCK_BOOTTIME. A chunk can be read alone: it defines every name and id that
 * its events use, and its events are in time order. A reader skips record
 * types, field tags and flag bits that it does not know, so adding one needs no
 * new version.
 */
#ifndef HITRACE_CORE_FORMAT_H
#define HITRACE_CORE_FORMAT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HITRACE__FILE_MAGIC "HITRACE\n"
#define HITRACE__FILE_SUFFIX ".hitrace"

enum {
  HITRACE__FORMAT_VERSION = 1,
  HITRACE__FILE_HEADER_SIZE = 4096,
  /* The header ends with a hitrace__death_note. */
  HITRACE__DEATH_NOTE_OFFSET = 3072,
  HITRACE__MIN_CHUNK_SIZE = 8 * 1024,
  HITRACE__MAX_CHUNK_SIZE = 64 * 1024,
  HITRACE__RECORD_ALIGNMENT = 4,
  HITRACE__SHORT_EVENT_SIZE = 16,
  HITRACE__LOST_END_WORDS = 64,
};

enum hitrace__file_mode { HITRACE__FILE_FULL, HITRACE__FILE_RING };

enum hitrace__file_state {
  /* The writer holds an exclusive flock() on the file. If nobody does, it was
   * killed, crashed or called exec. */
  HITRACE__FILE_RECORDING,
  HITRACE__FILE_STOPPED,
  HITRACE__FILE_EXITED,
  /* The file could not grow; `error` holds the errno. */
  HITRACE__FILE_FAILED,
  HITRACE__FILE_SNAPSHOT,
};

enum hitrace__file_flag {
  /* The writer keeps open slices (kept.h) and notes lost ends (lost_ends.h). */
  HITRACE__KEEPS_ENDS = 1,
  /* Made in the child of a fork before it had an event, which may never come.
   */
  HITRACE__MADE_AT_FORK = 2,
  /* Set late: it forked a child that could not write to the directory. */
  HITRACE__LOST_A_CHILD = 4,
};

/* What a chunk's `follows_drop` says. */
enum hitrace__drop {
  HITRACE__DROPPED_NOTHING,
  HITRACE__DROPPED_SYNC, /* perhaps a BEGIN or an END */
  HITRACE__DROPPED_OTHER,
};

/* Plain fields are written once, before the file gets its name. Atomic ones
 * belong to the recorder's lock, except those of losses. Strings end in NUL. */
struct hitrace__file_header {
  char magic[8];
  uint32_t version;
  uint32_t header_size;
  uint32_t chunk_size;
  uint32_t chunk_limit;
  uint32_t mode;
  uint32_t pid;
  /* Random for each process: tells apart two that have the same pid. */
  uint64_t process_key;
  /* Random for each file: one process can make several recordings. */
  uint64_t file_key;
  uint64_t started_ns;
  /* Unix time minus boot time, at `started_ns`. */
  int64_t wall_offset_ns;
  _Atomic uint32_t state;
  _Atomic uint32_t error;
  /* When `state` left RECORDING. */
  _Atomic uint64_t ended_ns;
  /* Events that found no room. */
  _Atomic uint64_t dropped;
  /* Events that the ring wrote over. None is later than `overwritten_ns`. */
  _Atomic uint64_t overwritten;
  _Atomic uint64_t overwritten_ns;
  /* Chunks that have been used. The file can hold zeroed ones after them. */
  _Atomic uint32_t chunk_count;
  uint32_t flags;
  /* Goes up before kept events leave a shelf. */
  _Atomic uint32_t shelves_cleared;
  /* Forks since the process last showed that it was carrying on. */
  _Atomic uint32_t idle_forks;
  /* No event that was dropped, and no end that was not kept, is later. */
  _Atomic uint64_t lost_ns;
  char boot_id[48];
  char host[80];
  char process[32];
  /* An interpreter's main script, without its directory. Can be set late. */
  char script[96];
  char service[256];              /* OTEL_SERVICE_NAME */
  char resource_attributes[2048]; /* OTEL_RESOURCE_ATTRIBUTES */
  /* What carries the id through JS: "v8" or "hooks". Can be set late. */
  char context[16];
  _Atomic uint32_t lost_ends[HITRACE__LOST_END_WORDS];
};

/* A writer is a series of chunks that one thread at a time appends to. When a
 * thread exits, a later one carries on after a THREAD record. */
struct hitrace__chunk_header {
  /* Counts chunks in the order they were taken, from 1, and is 0 while the
   * chunk is unused or being reset. A copy of a live chunk is good if this is
   * the same before `published` is read and after the bytes are. */
  _Atomic uint64_t sequence;
  /* Low half: bytes in use, this header included. High half: events in them.
   * The writer stores it with release order after each event. */
  _Atomic uint64_t published;
  /* Event times count from here, until a TIME record. */
  uint64_t base_ns;
  int64_t wall_offset_ns;
  uint32_t writer;
  /* Counts this writer's chunks from 0, so a gap shows a lost one. */
  uint32_t ordinal;
  uint32_t tid;
  /* What this writer dropped since its previous chunk: a hitrace__drop. */
  uint32_t follows_drop;
  char thread_name[16];
};

enum hitrace__record_type {
  /* These set up the events after them in the same chunk. */
  HITRACE__RECORD_TIME = 1,
  HITRACE__RECORD_THREAD = 2,
  HITRACE__RECORD_NAME = 3,
  HITRACE__RECORD_CONTEXT = 4,
  HITRACE__RECORD_SPAN = 5,
  /* 6 and 7 are in kept.h. */

  /* Every type from here on is an event, and starts as an event record. */
  HITRACE__FIRST_EVENT = 16,
  HITRACE__EVENT_END = 16,         /* stops before `name` */
  HITRACE__EVENT_BEGIN = 17,       /* stops before `value` */
  HITRACE__EVENT_ASYNC_BEGIN = 18, /* value: task id; detail: slice kind */
  HITRACE__EVENT_ASYNC_END = 19,   /* value: task id */
  HITRACE__EVENT_COUNTER = 20,     /* value: int64, or double if REAL */
  /* name: tag; value: domain; detail: level + 256 * log type; TEXT: message */
  HITRACE__EVENT_LOG = 21,
  /* value: event type; CATEGORY: domain; TEXT: the parameters as JSON */
  HITRACE__EVENT_APP = 22,
  HITRACE__EVENT_LINK = 23, /* detail: link kind */
};

enum hitrace__event_flag {
  HITRACE__LEVEL_MASK = 0x03,
  /* On an end: the slice failed. */
  HITRACE__FLAG_FAILED = 0x04,
  /* We chose the task id, so the pair matches by process and task id alone. */
  HITRACE__FLAG_OWN_TASK = 0x08,
  /* A chain tracepoint, with OpenHarmony's tag `ohos`. Pairs match like
   * OWN_TASK, newest first, but their task id can be used again. */
  HITRACE__FLAG_TRACEPOINT = 0x10,
  HITRACE__FLAG_REAL = 0x20,
  /* Some text was shortened, or a field left out. */
  HITRACE__FLAG_CUT = 0x40,
  /* On a begin: its span was made for this slice, so the slice is the parent
   * of what that span and its descendants hold, even after it has ended. */
  HITRACE__FLAG_OWNS_SPAN = 0x80,
};

/* Added to an offset in a BEGIN's `detail`: the event has no fields of its own,
 * but those of the earlier BEGIN that starts there in the same chunk. */
enum { HITRACE__SHARES_FIELDS = 1 };

/* OpenTelemetry's span kinds, less one. */
enum hitrace__slice_kind {
  HITRACE__SLICE_INTERNAL,
  HITRACE__SLICE_SERVER,
  HITRACE__SLICE_CLIENT,
  HITRACE__SLICE_PRODUCER,
  HITRACE__SLICE_CONSUMER,
};

/* Each says something about the span of the event's own id. */
enum hitrace__link_kind {
  /* The span is handed to another thread from here. `value` numbers the
   * hand-over within the process. It can run never, once or several times. */
  HITRACE__LINK_SUBMIT = 1,
  /* The hand-over with this `value` starts to run here. */
  HITRACE__LINK_RUN = 2,
  /* The span's parent is the slice whose 64-bit id is `value`. That slice can
   * be in another process, on another host, or another tracer's. */
  HITRACE__LINK_PARENT = 3,
  /* The span's chain began inside another: `value` is the 64-bit id of a slice
   * there, and the TRACE_ID field names the trace. */
  HITRACE__LINK_FOLLOWS = 4,
};

enum hitrace__field_tag {
  HITRACE__FIELD_CATEGORY = 1,
  HITRACE__FIELD_ARGS = 2, /* OpenHarmony's customArgs */
  HITRACE__FIELD_TEXT = 3,
  HITRACE__FIELD_ERROR = 4,     /* on a failed end: the cause */
  HITRACE__FIELD_RENAME = 5,    /* on an end: a better name for the slice */
  HITRACE__FIELD_STRING = 6,    /* an attribute, with a key */
  HITRACE__FIELD_INTEGER = 7,   /* an attribute, with a key; an int64 */
  HITRACE__FIELD_TRACE_ID = 8,  /* two uint64: the high half, then the low */
  HITRACE__FIELD_CANCELLED = 9, /* on an end: why the slice was given up */
};

/* The bits of `trace_bits`, here and in hitrace_context. */
enum {
  /* The hex digit of the trace id just before the chain id. */
  HITRACE__TRACE_DIGIT_MASK = 0x0f,
  /* The W3C flags byte, XOR 1: zero is a sampled chain that started here. */
  HITRACE__TRACE_FLAGS_SHIFT = 8,
  /* The chain came from the environment, so it does not stop `begin`. */
  HITRACE__TRACE_INHERITED = 0x10000,
  /* The trace id ends in 15 zeros, so the chain id is a stand-in. */
  HITRACE__TRACE_ENDS_IN_ZEROS = 0x20000,
  /* The chain came with a traceparent. */
  HITRACE__TRACE_JOINED = 0x40000,
};

#pragma pack(push, 4)

struct hitrace__record_head {
  uint8_t type;
  uint8_t flags;
  /* Bytes in the whole record, without the padding after it. */
  uint16_t size;
};

struct hitrace__time_record {
  struct hitrace__record_head head;
  uint64_t base_ns;
  int64_t wall_offset_ns;
};

struct hitrace__thread_record {
  struct hitrace__record_head head;
  uint32_t tid;
  char name[16];
};

/* A NAME record is a head, the name's bytes, and a NUL that `size` includes.
 * The bytes can hold NULs of their own, and need not be valid UTF-8. */

/* The id of the events after it; a chunk starts with none. One is also written
 * when a span is made, so that the parent of a span with no event is known.
 * It stops before `trace_high` when the rest is zero. */
struct hitrace__context_record {
  struct hitrace__record_head head;
  uint64_t id[2]; /* HiTraceId's two words; both 0 outside a chain */
  uint64_t trace_high;
  uint32_t trace_bits;
};

/* A CONTEXT that differs from the one before only in HiTraceId's second word.
 */
struct hitrace__span_record {
  struct hitrace__record_head head;
  uint64_t word;
};

/* Fields fill the rest of the record. Without any, it can be SHORT_EVENT_SIZE:
 * it then stops before the high half of `value`, which is 0. */
struct hitrace__event_record {
  struct hitrace__record_head head;
  uint32_t offset_ns;
  /* Where in this chunk the NAME record starts, or 0 for no name. */
  uint16_t name;
  uint16_t detail;
  uint64_t value;
};

/* Followed by the key and the value, with no padding or NUL. */
struct hitrace__field_head {
  uint8_t tag;
  uint8_t key_size;
  uint16_t value_size;
};

#pragma pack(pop)

_Static_assert(offsetof(struct hitrace__file_header, state) == 64, "layout");
_Static_assert(offsetof(struct hitrace__file_header, boot_id) == 128, "layout");
_Static_assert(sizeof(struct hitrace__file_header) <=
                   HITRACE__DEATH_NOTE_OFFSET,
               "layout");
_Static_assert(sizeof(struct hitrace__chunk_header) == 64, "layout");
_Static_assert(sizeof(struct hitrace__context_record) == 32, "layout");
_Static_assert(sizeof(struct hitrace__event_record) == 20, "layout");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "byte order");

static inline bool hitrace__is_unused(
    const struct hitrace__file_header *header) {
  return (header->flags & HITRACE__MADE_AT_FORK) && header->chunk_count == 0;
}

/* daemon() forks once and leaves by _exit(), which runs no code of ours. */
static inline bool hitrace__may_have_daemonised(
    const struct hitrace__file_header *header) {
  return header->idle_forks == 1;
}

static inline size_t hitrace__padded(size_t size) {
  return (size + HITRACE__RECORD_ALIGNMENT - 1) &
         ~(size_t)(HITRACE__RECORD_ALIGNMENT - 1);
}

/* Where an event's fields start. */
static inline size_t hitrace__event_size(unsigned type) {
  switch (type) {
    case HITRACE__EVENT_END:
      return offsetof(struct hitrace__event_record, name);
    case HITRACE__EVENT_BEGIN:
      return offsetof(struct hitrace__event_record, value);
    default:
      return sizeof(struct hitrace__event_record);
  }
}

/* The low half of the 128-bit trace id; `trace_high` is the other. */
static inline uint64_t hitrace__trace_low(uint64_t chain, uint32_t trace_bits) {
  const uint64_t digit = trace_bits & HITRACE__TRACE_DIGIT_MASK;
  return digit << 60 | (trace_bits & HITRACE__TRACE_ENDS_IN_ZEROS ? 0 : chain);
}

/* A bijection that spreads every input bit (the SplitMix64 finaliser). */
static inline uint64_t hitrace__mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
  return bits ^ (bits >> 31);
}

#endif
