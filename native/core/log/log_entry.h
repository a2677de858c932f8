/* One log line, before it is laid out. */
#ifndef HITRACE_CORE_LOG_ENTRY_H
#define HITRACE_CORE_LOG_ENTRY_H

#include "common/log_fields.h"
#include "common/text.h"

struct hitrace__log_entry {
  enum hitrace__log_type type;
  enum hitrace__log_level level;
  uint32_t domain;
  /* Cut to HITRACE__MAX_TAG_SIZE already. */
  struct hitrace__text tag;
  /* Optional: `tag` as JS numbered it. */
  struct hitrace__name *numbered_tag;
  /* Masked already. */
  struct hitrace__text message;
};

#endif
