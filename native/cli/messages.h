/* What the command writes to stderr: messages, and one line of progress. */
#ifndef HITRACE_CLI_MESSAGES_H
#define HITRACE_CLI_MESSAGES_H

#include <stdarg.h>

#include "reader/report/layout/terminal.h"
#include "reader/stream/reader.h"

/* Writes all of it, even to a descriptor that does not block. Returns 0 or an
 * errno. */
int hitrace__write_all(int fd, const char *bytes, size_t size);

/* As it is. With stderr closed there is nobody left to tell. */
void hitrace__write_message(const char *text);

/* One line that starts with "hitrace: ". It is escaped here. */
HITRACE__PRINTF(1) void hitrace__say(const char *format, ...);
void hitrace__say_list(const char *format, va_list arguments);
/* These two say it, and return the exit status of a failure. */
HITRACE__PRINTF(1) int hitrace__fail(const char *format, ...);
int hitrace__no_memory(void);

/* An errno as the end of a sentence: "no such file or directory". */
struct hitrace__words hitrace__cause_of(int error);

/* Cheap enough to call after every step. Quick commands never show it. */
void hitrace__show_progress(const char *label,
                            const struct hitrace__reader *reader);
void hitrace__clear_progress(void);

#endif
