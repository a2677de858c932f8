#ifndef HITRACE_CORE_WARN_H
#define HITRACE_CORE_WARN_H

/* Writes "hitrace: ..." to stderr as one line, with control characters in the
 * arguments replaced. It never waits, and any lock may be held. */
__attribute__((format(printf, 1, 2))) void hitrace__warn(const char *format,
                                                         ...);

#endif
