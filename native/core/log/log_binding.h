/* The binding named "log". */
#ifndef HITRACE_CORE_LOG_BINDING_H
#define HITRACE_CORE_LOG_BINDING_H

#include <stdint.h>

#include "common/text.h"

/* Words that js/api/hilog.js reads before it formats anything. */
enum hitrace__log_switch {
  /* The lowest level of an app's line that passes; 0 until it is known. */
  HITRACE__LOG_THRESHOLD,
  HITRACE__LOG_SHOWS_PRIVATE,
  /* Whether there is a file or a callback. */
  HITRACE__LOG_HAS_LISTENER,
  HITRACE__LOG_SWITCH_COUNT,
};

struct hitrace__log_binding {
  void *switches;
  /* Fills in the switches, if this is the first use of the log. */
  uint32_t (*read_switch)(uint32_t index);
  /* The shared `request` is the level plus the domain << 8. The shared `name`
   * is the tag's number, or 0 to use `tag`. */
  void (*print)(struct hitrace__text message, struct hitrace__text tag);
};
extern const struct hitrace__log_binding hitrace__log_table;

#endif
