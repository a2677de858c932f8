/* Gives back what a thread held, when it exits. */
#ifndef HITRACE_CORE_THREAD_EXIT_H
#define HITRACE_CORE_THREAD_EXIT_H

#include "core/base/thread.h"

/* Has the thread's writer and names released when it exits. */
void hitrace__thread_watch_exit(struct hitrace__thread *self);

#endif
