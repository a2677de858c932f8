/* Notes a fatal signal, and passes it on. */
#ifndef HITRACE_CORE_SIGNALS_H
#define HITRACE_CORE_SIGNALS_H

/* Only the first call counts. */
void hitrace__catch_fatal_signals(void);

#endif
