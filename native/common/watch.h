/* What watching adds to the recording file: stalls, samples, stacks, and the
 * note of a death. See format.h for the rest. */
#ifndef HITRACE_COMMON_WATCH_H
#define HITRACE_COMMON_WATCH_H

#include <stdatomic.h>
#include <stdint.h>

#include "common/text.h"

enum hitrace__watch_event {
  /* One callback holds an event loop. A long stall has several of these, each
   * complete, and the last replaces the others. The id is the holder's.
   * detail: stall flags; fields: STALL and FRAMEs. Any thread can write it. */
  HITRACE__EVENT_STALL = 40,
  /* Everything that was ready during this thread's stalls has now run. */
  HITRACE__EVENT_CAUGHT_UP = 41,
  /* value: the nanoseconds that it stands for; detail: LATE; fields: FRAMEs */
  HITRACE__EVENT_SAMPLE = 42,
  /* This thread's loop has just run for `value` nanoseconds without polling. */
  HITRACE__EVENT_BUSY = 43,
  /* What a source map says of earlier frames. fields: pairs of FRAMEs with no
   * function, first the place in the script, then the one in its source. */
  HITRACE__EVENT_PLACES = 44,
  /* An exception or rejection that nothing caught. The id is the thrower's.
   * detail: UNHANDLED; ERROR: its type and message; TEXT: its `stack` */
  HITRACE__EVENT_UNCAUGHT = 45,
  /* This thread is about to end the process, by exit, abort or running out of
   * heap. value: the exit status, or 0; fields: FRAMEs */
  HITRACE__EVENT_EXIT = 46,
};

enum hitrace__watch_flag {
  HITRACE__STALL_ONGOING = 1,
  /* The stack was taken after a long native call, and has lost its innermost
   * frame, which can be that of the next function to run. */
  HITRACE__STACK_LATE = 2,
  /* It was no stall after all: the kernel was not running the thread. */
  HITRACE__STALL_EXCUSED = 4,
  /* The program has no handler for it, so it ends the thread. */
  HITRACE__UNCAUGHT_UNHANDLED = 8,
};

enum hitrace__watch_field {
  HITRACE__FIELD_STALL = 24, /* a hitrace__stall_times */
  /* A JS frame; the innermost comes first. key: the function; value: a
   * hitrace__frame_place, then the script's name, or a NUL and one byte for
   * the script of that earlier frame, counting from 0. */
  HITRACE__FIELD_FRAME = 25,
  /* A loaded ELF file. key: its build id, or else a hitrace__file_stamp;
   * value: its path. */
  HITRACE__FIELD_MODULE = 26,
  /* A native frame. key: one byte, which counts the MODULEs before it from 0;
   * value: an address in that file, in up to 8 bytes. */
  HITRACE__FIELD_ADDRESS = 27,
};

enum {
  HITRACE__MAX_FRAMES = 64,
  HITRACE__SAMPLE_PERIOD_NS = 1000 * 1000 * 1000 / 99,
  /* The `detail` of a BEGIN whose slice is a pause of the garbage collector. */
  HITRACE__DETAIL_GC = 0x100,
  /* The `detail` of a COUNTER that is ours, and not the program's. */
  HITRACE__DETAIL_VITAL = 1,
};

/* The attributes of a slice that waits for libuv's threads. */
#define HITRACE__POOL_KEY "hitrace.pool"
#define HITRACE__POOL_OCCUPANT_KEY "hitrace.pool.occupied_by"
#define HITRACE__LIBUV_POOL "libuv"

struct hitrace__stall_times {
  /* Since the file's `started_ns`. With `tid`, it identifies the stall. */
  int64_t start_ns;
  uint64_t duration_ns;
  /* Parts of the duration: not run by the kernel, and collecting garbage. */
  uint64_t away_ns;
  uint64_t gc_ns;
  uint32_t tid;
  uint32_t reserved;
};

/* Both count from 1, and are 0 if not known. */
struct hitrace__frame_place {
  uint32_t line;
  uint32_t column;
};

struct hitrace__js_frame {
  struct hitrace__text function, script;
  struct hitrace__frame_place at;
};

/* Starts as an event's fields in `rest`, and zeros. */
struct hitrace__frame_walk {
  struct hitrace__text rest;
  uint32_t count;
  struct hitrace__text scripts[HITRACE__MAX_FRAMES];
};

/* Takes the next FRAME, of up to HITRACE__MAX_FRAMES. */
bool hitrace__next_js_frame(struct hitrace__frame_walk *walk,
                            struct hitrace__js_frame *frame);

/* Whose a script is. The higher, the more it says about a stack. */
enum hitrace__origin {
  HITRACE__ORIGIN_RUNTIME,
  HITRACE__ORIGIN_LIBRARY,
  HITRACE__ORIGIN_APP,
};

enum hitrace__origin hitrace__origin_of(struct hitrace__text script);

enum hitrace__death_cause {
  HITRACE__NOTED_NOTHING,
  HITRACE__NOTED_SIGNAL,
  HITRACE__NOTED_OOM,
  HITRACE__NOTED_EXCEPTION,
  HITRACE__NOTED_EXIT,
};

enum { HITRACE__DEATH_NOTE_SIZE = 1024 };

/* How the process ended. It has a fixed place in the file's header, so that a
 * signal handler needs no lock and no room for it, and a ring never loses it.
 */
struct hitrace__death_note {
  /* A hitrace__death_cause, stored after the rest. */
  _Atomic uint32_t cause;
  /* 0, or 1 plus the status from waitpid(), which a parent writes. */
  uint32_t waited;
  /* The signal or exit status. */
  int32_t number;
  /* The thread that did it, or 0 if it came from outside. */
  uint32_t tid;
  int64_t time_ns; /* since the file's `started_ns` */
  uint64_t chain;  /* that thread's, or 0 */
  uint32_t span;
  uint32_t stack_size;
  /* MODULE and ADDRESS fields. */
  char stack[HITRACE__DEATH_NOTE_SIZE - 40];
};

_Static_assert(sizeof(struct hitrace__stall_times) == 40, "layout");
_Static_assert(sizeof(struct hitrace__death_note) == HITRACE__DEATH_NOTE_SIZE,
               "layout");

#endif
