/* One process's death, and its wording. */
#ifndef HITRACE_READER_DEATH_H
#define HITRACE_READER_DEATH_H

#include "reader/model/stack.h"

enum hitrace__death_reason {
  HITRACE__DEATH_EXCEPTION,
  HITRACE__DEATH_SIGNAL,
  HITRACE__DEATH_OOM,
  HITRACE__DEATH_EXIT,
  HITRACE__DEATH_UNKNOWN,
};

/* "exception", "signal", "oom", "exit" or "unknown". */
const char *hitrace__death_reason_name(enum hitrace__death_reason reason);

/* A slice that was open at the death. Its `id` is 0 if there is none. */
struct hitrace__last_slice {
  uint64_t id;
  struct hitrace__text name;
  int64_t start_ns;
};

/* What is not known is 0, empty or NULL. Texts last as long as the stacks. */
struct hitrace__death {
  const struct hitrace__source *source;
  enum hitrace__death_reason reason;
  int64_t time_ns; /* if it vanished: that of its last event */
  int signal;
  int exit_code;
  struct hitrace__text error; /* as in "TypeError: boom" */
  /* The culprit: its thread and chain, that chain's outermost open slice, and
   * the innermost one around the code that was running. */
  uint32_t tid;
  struct hitrace__text thread_name;
  uint64_t chain;
  struct hitrace__last_slice request, slice;
  const struct hitrace__stack *stack;
  /* Not 0 if the culprit is that of a stall that had gone on for this long. */
  uint64_t stalled_ns;
  /* Other chains that had a slice open in the process. */
  uint64_t waiting;
};

/* Writes what happened, as in "ran out of heap" or "died of SIGSEGV". That can
 * hold recorded text: escape it. */
void hitrace__put_death(struct hitrace__output *out,
                        const struct hitrace__death *death);
/* Writes its members into an open JSON object. */
void hitrace__json_death(struct hitrace__output *out,
                         const struct hitrace__death *death);

#endif
