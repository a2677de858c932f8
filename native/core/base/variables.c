#include "core/base/variables.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/warn.h"
#include "core/os/os.h"

enum { KIB = 1024, NS_PER_MS = 1000000, MAX_NAME_SIZE = 64 };

struct hitrace__text hitrace__text_setting(const char *name) {
  return hitrace__tidy(hitrace__text_of(hitrace__os_setting(name)));
}

int hitrace__choice_setting(const char *name, const char *choices,
                            int fallback) {
  const struct hitrace__text text = hitrace__text_setting(name);
  if (text.size == 0) return fallback;
  const int index = hitrace__parse_choice(text, choices);
  if (index >= 0) return index;
  hitrace__warn("ignoring %s=%s: expected %s", name, hitrace__os_setting(name),
                choices);
  return fallback;
}

bool hitrace__switch_setting(const char *name, bool fallback) {
  bool is_on = false;
  return hitrace__parse_switch(hitrace__text_setting(name), &is_on)
             ? is_on
             : hitrace__choice_setting(name, "on|off", !fallback) == 0;
}

uint64_t hitrace__size_setting(const char *name, uint64_t min_kb,
                               uint64_t max_kb, uint64_t fallback) {
  const struct hitrace__text text = hitrace__text_setting(name);
  if (text.size == 0) return fallback;
  uint64_t size = 0;
  if (hitrace__parse_size(text, KIB, &size) && size >= min_kb * KIB &&
      size <= max_kb * KIB) {
    return size;
  }
  hitrace__warn("ignoring %s=%s: expected a whole number from %" PRIu64
                " to %" PRIu64 ", in KiB, or a size such as 64M",
                name, hitrace__os_setting(name), min_kb, max_kb);
  return fallback;
}

uint64_t hitrace__duration_setting(const char *name, uint64_t max_ms,
                                   uint64_t fallback) {
  const struct hitrace__text text = hitrace__text_setting(name);
  if (text.size == 0) return fallback;
  uint64_t ns = 0;
  if (hitrace__parse_duration(text, NS_PER_MS, &ns) &&
      ns <= max_ms * NS_PER_MS) {
    return ns;
  }
  hitrace__warn("ignoring %s=%s: expected milliseconds from 0 to %" PRIu64
                ", or a time such as 1.5s",
                name, hitrace__os_setting(name), max_ms);
  return fallback;
}

bool hitrace__path_setting(const char *name, char out[PATH_MAX]) {
  const char *typed = hitrace__os_setting(name);
  const int error = typed != NULL ? hitrace__parse_path(typed, out) : -ENODATA;
  if (error == 0 && strcmp(typed, out) != 0) {
    /* The variable exists, so this swaps one pointer, and does not move the
     * list under another thread's getenv(). */
    const int saved_errno = errno;
    setenv(name, out, true);
    errno = saved_errno;
  } else if (error != 0 && error != -ENODATA) {
    hitrace__warn("ignoring %s=%s: %s", name, typed,
                  hitrace__path_error(error));
  }
  return error == 0;
}

static void check_name(const char *entry) {
  const size_t size = strcspn(entry, "=");
  if (size > MAX_NAME_SIZE) return;
  char meant[MAX_NAME_SIZE + 1] = "";
  size_t count = 0;
  for (size_t at = 0; at < size; at++) {
    const unsigned char letter = (unsigned char)entry[at];
    if (letter < 0x80 && (isalnum(letter) || letter == '_')) {
      meant[count++] = (char)toupper(letter);
    } else if (strcmp(meant, "EXPORT") == 0 || strcmp(meant, "SET") == 0) {
      memset(meant, 0, count);
      count = 0;
    }
  }
  if (memcmp(meant, "HITRACE_", strlen("HITRACE_")) == 0 &&
      (count != size || memcmp(meant, entry, size) != 0) &&
      hitrace__os_setting(meant) == NULL) {
    hitrace__warn(
        "ignoring \"%.*s\": its name must be just %s, in capitals, "
        "with no blank, quote or byte order mark",
        (int)size, entry, meant);
  }
}

void hitrace__check_variable_names(void) {
  for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
    if ((*entry)[0] != '#') check_name(*entry);
  }
}
