/* Any environment gives settings in their ranges. The input is the value of
 * every variable. */
#include <stdio.h>

#include "common/paths.h"
#include "common/values.h"
#include "core/capture/settings.h"
#include "support/fuzz.h"
#include "support/syntax.h"

enum { MAX_VALUE_SIZE = 8192 };

static void set_variables(const char *value) {
  static const char *const names[] = {"HITRACE_MODE", "HITRACE_SIZE_KB",
                                      "HITRACE_LEVEL", "OTEL_SERVICE_NAME",
                                      "OTEL_RESOURCE_ATTRIBUTES"};
  /* setenv() would keep a copy of every value. */
  static char entries[COUNT(names)][MAX_VALUE_SIZE + 32];
  for (size_t i = 0; i < COUNT(names); i++) {
    (void)snprintf(entries[i], sizeof entries[i], "%s=%.*s", names[i],
                   MAX_VALUE_SIZE, value);
    CHECK(putenv(entries[i]) == 0);
  }
}

static struct input text_of(const char *string) {
  return (struct input){string, strlen(string)};
}

void fuzz(struct input input) {
  char *value = take_string(&input);
  set_variables(value);
  static struct hitrace__settings settings;
  CHECK(hitrace__settings_from_environment(&settings, "/") == 0);
  CHECK(settings.file.mode <= HITRACE_MODE_RING);
  CHECK(settings.min_level <= HITRACE_LEVEL_MAX);
  CHECK(hitrace__is_allowed_size(settings.file.size / 1024));
  if (is_utf8(text_of(value))) {
    CHECK(is_utf8(text_of(settings.file.service)));
    CHECK(is_utf8(text_of(settings.file.resource_attributes)));
  }
  char path[PATH_MAX];
  CHECK(hitrace__parse_path(value, path) != 0 || path[0] == '/');
  uint64_t ns = 0;
  hitrace__parse_duration(hitrace__text_of(value), 1, &ns);
  struct hitrace__text rest = hitrace__list_of(hitrace__text_of(value));
  for (struct hitrace__text item; hitrace__next_item(&rest, &item);) {
    CHECK(item.data >= value && item.data + item.size <= value + strlen(value));
  }
  free(value);
}
