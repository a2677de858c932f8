#include "core/base/warn.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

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
  hitrace__os_write(STDERR_FILENO, line, size);
  errno = saved_errno;
}

int hitrace__choice_setting(const char *name, const char *choices,
                            int fallback) {
  const char *given = hitrace__os_setting(name);
  if (given == NULL) return fallback;

  static const char blanks[] = " \t\r\n";
  const char *value = given + strspn(given, blanks);
  const char *choice = choices;
  for (int index = 0; *choice != '\0'; index++) {
    const size_t size = strcspn(choice, "|");
    if (strncasecmp(value, choice, size) == 0 &&
        value[size + strspn(value + size, blanks)] == '\0') {
      return index;
    }
    choice += size + (choice[size] == '|');
  }
  hitrace__warn("ignoring %s=%s: expected %s", name, given, choices);
  return fallback;
}
