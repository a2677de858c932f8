/* The calling thread's native stack, as addresses in the files that are loaded.
 * The reader finds their names. */
#ifndef HITRACE_CORE_NATIVE_STACK_H
#define HITRACE_CORE_NATIVE_STACK_H

#include "common/watch.h"

/* Loads the unwinder, which a signal handler must not do. */
void hitrace__native_stack_prepare(void);

/* Appends the frames from the one at `first` outward to the note's stack. Each
 * is whole when it is counted, so a fault on a corrupt stack leaves a good
 * start. `is_exact` says that `first` is an instruction, and not a return
 * address. */
void hitrace__native_stack_write(struct hitrace__death_note *note,
                                 uintptr_t first, bool is_exact);

#endif
