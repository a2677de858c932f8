/* What a recording is asked to be, by a caller or by the environment. */
#ifndef HITRACE_CORE_SETTINGS_H
#define HITRACE_CORE_SETTINGS_H

#include "core/record/file.h"
#include "core/record/retention.h"

struct hitrace__settings {
  struct hitrace__file_options file;
  HiTrace_Output_Level min_level;
  /* Whether to remove old rings from the directory. */
  bool prunes;
  /* HITRACE_DIR_SIZE_KB in bytes, or 0. */
  uint64_t dir_size;
};

bool hitrace__is_allowed_size(uint64_t size_kb);

struct hitrace__budget hitrace__budget_of(
    const struct hitrace__settings *settings);

/* Reads OTEL_SERVICE_NAME and OTEL_RESOURCE_ATTRIBUTES. */
void hitrace__settings_describe_service(struct hitrace__settings *settings);

/* Checks the arguments of hitrace_recorder_start(), and fills in defaults. */
int hitrace__settings_from(struct hitrace__settings *settings, const char *dir,
                           hitrace_mode mode, size_t size_kb);

/* Reads HITRACE_MODE and HITRACE_SIZE_KB, and warns of wrong values. */
int hitrace__settings_from_environment(struct hitrace__settings *settings,
                                       const char *dir);

#endif
