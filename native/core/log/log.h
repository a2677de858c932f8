/* Log lines that carry the current id: which pass, and who gets them. */
#ifndef HITRACE_CORE_LOG_H
#define HITRACE_CORE_LOG_H

#include <stdbool.h>
#include <stdint.h>

#include "core/log/log_entry.h"

/* The first of these to be called reads the environment. */
bool hitrace__log_passes(enum hitrace__log_type type,
                         enum hitrace__log_level level);
bool hitrace__log_shows_private(void);
/* False if a line would reach no file, recording or callback. */
bool hitrace__log_is_heard(void);

/* Logs an entry that passes, under the thread's id. Returns the message's size,
 * or -1 if the line could not be written. */
int hitrace__log(const struct hitrace__log_entry *entry);

/* Logs a line of hitrace's own, if its level passes. */
void hitrace__log_own(enum hitrace__log_level level, uint32_t domain,
                      const char *tag, const char *message);

/* Logs one of the chain's own lines, under C02D03/HiTraceC. */
__attribute__((format(printf, 2, 3))) void hitrace__log_chain(
    enum hitrace__log_level level, const char *format, ...);

#endif
