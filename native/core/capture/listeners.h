/* The ten listener slots that C and JS share. */
#ifndef HITRACE_CORE_LISTENERS_H
#define HITRACE_CORE_LISTENERS_H

#include <hitrace/trace.h>
#include <stdbool.h>
#include <stdint.h>

/* Something that calls listeners on a thread of its choice. */
struct hitrace__audience {
  /* Says that there is news. Runs under a lock, so it must not block. */
  void (*wake)(struct hitrace__audience *audience);
};

/* These return a free index, or -1. Its first news is the present state, so
 * call hitrace__capture_watch() first. */
int32_t hitrace__listeners_add_callback(OH_HiTrace_TraceEventListener callback);
int32_t hitrace__listeners_add(struct hitrace__audience *audience);
/* Takes the next state owed to `index`: 1 for on, 0 for off, or -1 for none. */
int hitrace__listeners_next(struct hitrace__audience *audience, int32_t index);
/* Frees the audience's slots. It is not woken once this returns. */
void hitrace__listeners_dismiss(struct hitrace__audience *audience);

void hitrace__listeners_notify(bool is_on);

void hitrace__listeners_before_fork(void);
void hitrace__listeners_after_fork(bool in_child);

#endif
