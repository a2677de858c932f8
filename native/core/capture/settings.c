#include "core/capture/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "core/base/warn.h"
#include "core/os/os.h"

enum {
  MIN_SIZE_KB = 64,
  MAX_SIZE_KB = 64 * 1024 * 1024,
  FULL_SIZE_KB = 1024 * 1024,
  RING_SIZE_KB = 16 * 1024,
};

bool hitrace__is_allowed_size(uint64_t size_kb) {
  return size_kb >= MIN_SIZE_KB && size_kb <= MAX_SIZE_KB;
}

static HiTrace_Output_Level level_setting(void) {
  const int choice = hitrace__choice_setting(
      "HITRACE_LEVEL", "debug|info|critical|commercial|D|I|C|M",
      HITRACE_LEVEL_INFO);
  return (HiTrace_Output_Level)(choice % (HITRACE_LEVEL_MAX + 1));
}

void hitrace__settings_describe_service(struct hitrace__settings *settings) {
  struct hitrace__file_options *file = &settings->file;
  hitrace__copy_string(file->service, sizeof file->service,
                       hitrace__os_setting("OTEL_SERVICE_NAME"));
  hitrace__copy_string(file->resource_attributes,
                       sizeof file->resource_attributes,
                       hitrace__os_setting("OTEL_RESOURCE_ATTRIBUTES"));
}

int hitrace__settings_from(struct hitrace__settings *settings, const char *dir,
                           hitrace_mode mode, size_t size_kb) {
  if (size_kb == 0) {
    size_kb = mode == HITRACE_MODE_RING ? RING_SIZE_KB : FULL_SIZE_KB;
  }
  if (dir == NULL || dir[0] == '\0' || (unsigned)mode > HITRACE_MODE_RING ||
      !hitrace__is_allowed_size(size_kb)) {
    return -EINVAL;
  }
  settings->file.mode = mode;
  settings->file.size = (uint64_t)size_kb * 1024;
  settings->min_level = level_setting();
  settings->prunes = mode == HITRACE_MODE_RING;
  hitrace__settings_describe_service(settings);
  return hitrace__absolute_path(dir, settings->file.dir);
}

static size_t size_setting(void) {
  const char *text = hitrace__os_setting("HITRACE_SIZE_KB");
  if (text == NULL) return 0;
  char *end = NULL;
  const uint64_t size_kb = strtoull(text, &end, 10);
  if (end[strspn(end, " \t\r\n")] == '\0' &&
      hitrace__is_allowed_size(size_kb)) {
    return size_kb;
  }
  hitrace__warn(
      "ignoring HITRACE_SIZE_KB=%s: expected a whole number from %d to %d",
      text, MIN_SIZE_KB, MAX_SIZE_KB);
  return 0;
}

int hitrace__settings_from_environment(struct hitrace__settings *settings,
                                       const char *dir) {
  const hitrace_mode mode = (hitrace_mode)hitrace__choice_setting(
      "HITRACE_MODE", "full|ring", HITRACE_MODE_FULL);
  return hitrace__settings_from(settings, dir, mode, size_setting());
}
