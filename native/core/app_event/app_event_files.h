/* The directory of app event files, which other processes may share. Within a
 * process, only one thread at a time may append or clear. Failures are negative
 * errno values. */
#ifndef HITRACE_CORE_APP_EVENT_FILES_H
#define HITRACE_CORE_APP_EVENT_FILES_H

#include <limits.h>
#include <stdint.h>

#include "common/text.h"

/* Fails with -EDESTADDRREQ if no variable says where it is. */
int hitrace__event_dir(char out[PATH_MAX]);

/* Appends all of `line` or none to the file of `day`, a number like 20251231.
 * First deletes the oldest files while the line would take them past `quota`.
 */
int hitrace__event_files_append(const char *dir, uint32_t day,
                                struct hitrace__text line, uint64_t quota);

int hitrace__event_files_clear(const char *dir);

#endif
