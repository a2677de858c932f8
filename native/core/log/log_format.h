/* printf with privacy markers. */
#ifndef HITRACE_CORE_LOG_FORMAT_H
#define HITRACE_CORE_LOG_FORMAT_H

#include <stdarg.h>
#include <stdbool.h>

#include "common/text.h"

/* Room for a message, and to see whether it is too long. */
enum {
  HITRACE__MESSAGE_ROOM =
      HITRACE__MAX_MESSAGE_SIZE + HITRACE__MAX_CHARACTER_SIZE + 1
};

/* Follows the rules at OH_LOG_Print(). Returns the size, and writes no NUL. */
size_t hitrace__format_masked(char out[HITRACE__MESSAGE_ROOM],
                              bool shows_private, const char *format,
                              va_list arguments);

#endif
