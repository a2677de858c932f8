#include "core/capture/settings.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "core/base/variables.h"

enum {
  MIN_SIZE_KB = 64,
  MAX_SIZE_KB = 64 * 1024 * 1024,
  FULL_SIZE_KB = 1024 * 1024,
  RING_SIZE_KB = 16 * 1024,
  DEAD_RINGS_KB = 256 * 1024,
  MAX_DIR_SIZE_KB = 1024 * 1024 * 1024,
};

bool hitrace__is_allowed_size(uint64_t size_kb) {
  return size_kb >= MIN_SIZE_KB && size_kb <= MAX_SIZE_KB;
}

struct hitrace__budget hitrace__budget_of(
    const struct hitrace__settings *settings) {
  if (settings->dir_size != 0)
    return (struct hitrace__budget){settings->dir_size, UINT64_MAX};
  /* However large a ring is, the last two crashes fit. */
  const uint64_t usual = (uint64_t)DEAD_RINGS_KB * 1024;
  const uint64_t two_rings = 2 * settings->file.size;
  return (struct hitrace__budget){UINT64_MAX,
                                  two_rings > usual ? two_rings : usual};
}

static HiTrace_Output_Level level_setting(void) {
  const int choice = hitrace__choice_setting(
      "HITRACE_LEVEL", "debug|info|critical|commercial|D|I|C|M",
      HITRACE_LEVEL_INFO);
  return (HiTrace_Output_Level)(choice % (HITRACE_LEVEL_MAX + 1));
}

static void copy_setting(char *out, size_t size, const char *name) {
  const struct hitrace__text text =
      hitrace__cut(hitrace__text_setting(name), size - 1);
  memcpy(out, text.data, text.size);
  out[text.size] = '\0';
}

void hitrace__settings_describe_service(struct hitrace__settings *settings) {
  struct hitrace__file_options *file = &settings->file;
  copy_setting(file->service, sizeof file->service, "OTEL_SERVICE_NAME");
  copy_setting(file->resource_attributes, sizeof file->resource_attributes,
               "OTEL_RESOURCE_ATTRIBUTES");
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
  settings->dir_size = hitrace__size_setting("HITRACE_DIR_SIZE_KB", MIN_SIZE_KB,
                                             MAX_DIR_SIZE_KB, 0);
  hitrace__settings_describe_service(settings);
  return hitrace__absolute_path(dir, settings->file.dir);
}

int hitrace__settings_from_environment(struct hitrace__settings *settings,
                                       const char *dir) {
  const hitrace_mode mode = (hitrace_mode)hitrace__choice_setting(
      "HITRACE_MODE", "full|ring", HITRACE_MODE_FULL);
  const uint64_t size =
      hitrace__size_setting("HITRACE_SIZE_KB", MIN_SIZE_KB, MAX_SIZE_KB, 0);
  return hitrace__settings_from(settings, dir, mode, size / 1024);
}
