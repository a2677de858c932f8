/* Log lines that carry the current id: which pass, and who gets them. */
#ifndef HITRACE_CORE_LOG_H
#define HITRACE_CORE_LOG_H

#include <stdbool.h>
#include <stdint.h>

#include "common/text.h"

/* The values of LogLevel and LogType in <hilog/log.h>. */
enum hitrace__log_level {
  HITRACE__LOG_DEBUG = 3,
  HITRACE__LOG_INFO,
  HITRACE__LOG_WARN,
  HITRACE__LOG_ERROR,
  HITRACE__LOG_FATAL,
};
enum hitrace__log_type { HITRACE__LOG_APP = 0, HITRACE__LOG_CORE = 3 };

enum { HITRACE__MAX_TAG_SIZE = 31, HITRACE__MAX_APP_DOMAIN = 0xffff };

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

/* The first of these to be called reads the environment. */
bool hitrace__log_passes(enum hitrace__log_type type,
                         enum hitrace__log_level level);
bool hitrace__log_shows_private(void);
/* False if a line would reach no file, recording or callback. */
bool hitrace__log_is_heard(void);

/* Logs an entry that passes, under the thread's id. Returns the message's size,
 * or -1 if the line could not be written. */
int hitrace__log(const struct hitrace__log_entry *entry);

/* Logs a line of hitrace's own, if its level passes. */
void hitrace__log_own(enum hitrace__log_level level, uint32_t domain,
                      const char *tag, const char *message);

/* Logs one of the chain's own lines, under C02D03/HiTraceC. */
__attribute__((format(printf, 2, 3))) void hitrace__log_chain(
    enum hitrace__log_level level, const char *format, ...);

#endif
