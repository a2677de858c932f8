/* Who wrote a recording. These stay in place until the reader is closed.
 * Their strings end in NUL but are recorded text: escape them. */
#ifndef HITRACE_READER_PROCESS_H
#define HITRACE_READER_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

enum hitrace__source_state {
  HITRACE__SOURCE_LIVE,
  HITRACE__SOURCE_STOPPED, /* the recording was; the process went on */
  HITRACE__SOURCE_EXITED,
  HITRACE__SOURCE_KILLED, /* or it crashed, or called exec */
  HITRACE__SOURCE_FAILED, /* the file could not grow */
  HITRACE__SOURCE_SNAPSHOT,
};

/* "live", "stopped", "exited", "killed", "failed" or "snapshot". */
const char *hitrace__source_state_name(enum hitrace__source_state state);

struct hitrace__process {
  uint32_t index; /* counts from 0 */
  uint32_t pid;
  /* For formats that know a process by its number: `pid`, unless an earlier
   * process has that. */
  uint32_t unique_pid;
  uint64_t key;
  const char *name;
  const char *script;
  const char *label; /* the name, then the script if there is one */
  const char *host;
  const char *service;
  const char *resource_attributes;
  const char *context; /* what carried the id through JS: "v8", "hooks" or "" */
  /* Events up to this time can be missing, so the end of an async slice that
   * began by then can be too. INT64_MIN if nothing is missing. */
  int64_t lost_until_ns;
};

struct hitrace__thread {
  uint32_t index; /* counts from 0, over all processes */
  uint32_t tid;
  uint32_t unique_tid; /* as `unique_pid` */
  const struct hitrace__process *process;
  char name[16];
};

/* One file. A process that recorded several times has several. */
struct hitrace__source {
  uint32_t index; /* counts from 0 */
  const char *path;
  const struct hitrace__process *process;
  uint64_t key;
  enum hitrace__source_state state;
  int error; /* the errno, if FAILED */
  bool ring;
  bool lost_a_child; /* which could not write to the directory */
  bool daemonised;   /* it exited straight after one fork */
  /* As the file has it, unchecked; see common/watch.h. Never NULL. */
  const struct hitrace__death_note *death;
  int64_t started_ns;
  /* When it stopped, or when we looked if it is live. For a killed process,
   * the time of the latest event read so far. */
  int64_t ended_ns;
  uint64_t events; /* in the file when we last looked */
  uint64_t dropped;
  uint64_t overwritten;
  /* Overwritten before this reader, or the one it resumes, got to them. Up to
   * date whenever hitrace__reader_next has returned NULL. */
  uint64_t missed;
};

/* Something that could not be read. The rest still is. */
struct hitrace__problem {
  const char *path;
  /* MISSING, UNREADABLE, EMPTY, FOREIGN, NEWER, CUT, DAMAGED, DUPLICATE, LIMIT
   * or MEMORY. */
  const char *code;
  const char *cause; /* a phrase to print after "PATH: " */
};

#endif
