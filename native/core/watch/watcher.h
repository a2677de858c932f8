/* The one thread that looks at every watched loop. It sleeps while they do. */
#ifndef HITRACE_CORE_WATCHER_H
#define HITRACE_CORE_WATCHER_H

#include "core/watch/loop.h"

/* Fails with a negative errno value if the thread cannot be started. */
int hitrace__watcher_add(struct hitrace__loop *loop);
/* The loop is not touched once this returns. */
void hitrace__watcher_remove(struct hitrace__loop *loop);

/* Call it after setting a loop's `busy_since_ns`. */
void hitrace__watcher_rouse(void);

#endif
