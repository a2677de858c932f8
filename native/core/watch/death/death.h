/* Records why the process ends. */
#ifndef HITRACE_CORE_DEATH_H
#define HITRACE_CORE_DEATH_H

#include <hitrace/hitrace.h>

#include "core/watch/js_stack.h"

/* Notes the exit status, and fatal signals if HITRACE_CRASH asks for that. */
void hitrace__deaths_startup(void);

/* The rest are for a JS thread. This one notes fatal signals unless
 * HITRACE_CRASH forbids it, and V8 running out of heap. */
void hitrace__deaths_watch_js(void);

void hitrace__deaths_note_uncaught(struct hitrace__text error,
                                   struct hitrace__text stack,
                                   bool is_unhandled);

/* For process.exit() and process.abort(), which has no status. */
void hitrace__deaths_note_caller(const struct hitrace__js_thread *thread,
                                 int status);

#endif
