/* Where log lines are written: a standard stream, or a file that other
 * processes may be appending to. */
#ifndef HITRACE_CORE_LOG_OUTPUT_H
#define HITRACE_CORE_LOG_OUTPUT_H

#include <hitrace/hitrace.h>

#include "core/log/log_entry.h"

/* Reads HITRACE_LOG and HITRACE_LOG_FORMAT. False if lines are not written. */
bool hitrace__log_output_start(void);

/* Writes one line in one call. Returns 0 or a negative errno value, and may
 * change errno. */
int hitrace__log_output(const struct hitrace__log_entry *entry,
                        const hitrace_context *context);

#endif
