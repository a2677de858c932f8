#include "core/base/warn.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/os/os.h"

void hitrace__warn(const char *format, ...) {
  const int saved_errno = errno;
  char line[PIPE_BUF] = "hitrace: ";
  size_t size = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line + size, sizeof line - size, format, arguments);
  va_end(arguments);

  for (; line[size] != '\0'; size++) {
    if ((unsigned char)line[size] < ' ' || line[size] == 0x7f) line[size] = '?';
  }
  line[size++] = '\n';
  hitrace__os_say(line, size);
  errno = saved_errno;
}
