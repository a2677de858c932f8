/* Follows the control file, on a thread that sleeps until the command wakes it.
 *
 * The thread starts at a process's first marker, so the gate stays open until
 * then. That spares programs that never trace, and forks that only call exec.
 */
#ifndef HITRACE_CORE_CAPTURE_H
#define HITRACE_CORE_CAPTURE_H

#include <stdbool.h>

/* Does nothing after the first call. A capture that is under way has been
 * joined when it returns. Takes the recorder's lock. */
void hitrace__capture_watch(void);

void hitrace__capture_startup(void);
void hitrace__capture_before_fork(void);
void hitrace__capture_after_fork(bool in_child);

#endif
