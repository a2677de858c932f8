/* The calls of <hilog/log.h> that print. */
#include <hilog/log.h>
#include <stdatomic.h>

#include "core/base/warn.h"
#include "core/log/log.h"
#include "core/log/log_format.h"

enum fault { BAD_LEVEL, BAD_DOMAIN, NO_TAG, NO_TEXT, NO_FAULT };

/* OpenHarmony's own examples log under these, from 0xD000000 to 0xD0FFFFF. */
static bool is_system_domain(unsigned domain) { return domain >> 20 == 0xD0; }

static enum fault find_fault(LogLevel level, unsigned domain, const char *tag,
                             const char *text) {
  if (level < LOG_DEBUG || level > LOG_FATAL) return BAD_LEVEL;
  if (domain > HITRACE__MAX_APP_DOMAIN && !is_system_domain(domain)) {
    return BAD_DOMAIN;
  }
  if (tag == NULL) return NO_TAG;
  return text == NULL ? NO_TEXT : NO_FAULT;
}

static bool passes(LogLevel level) {
  return hitrace__log_passes(HITRACE__LOG_APP, (enum hitrace__log_level)level);
}

static bool accepts(LogLevel level, unsigned domain, const char *tag,
                    const char *text) {
  static const char *const causes[] = {
      [BAD_LEVEL] = "the level must be LOG_DEBUG to LOG_FATAL",
      [BAD_DOMAIN] = "the domain must be 0 to 0xFFFF, or 0xD0xxxxx",
      [NO_TAG] = "the tag is NULL; define LOG_TAG before <hilog/log.h>",
      [NO_TEXT] = "the format or message is NULL",
  };
  static _Atomic bool has_warned[NO_FAULT];
  const enum fault fault = find_fault(level, domain, tag, text);
  if (fault == NO_FAULT) return passes(level);
  if (!atomic_exchange(&has_warned[fault], true)) {
    hitrace__warn("a hilog line was dropped: %s", causes[fault]);
  }
  return false;
}

static int print(LogLevel level, unsigned domain, struct hitrace__text tag,
                 struct hitrace__text message) {
  return hitrace__log(&(struct hitrace__log_entry){
      .type = HITRACE__LOG_APP,
      .level = (enum hitrace__log_level)level,
      .domain = domain,
      .tag = hitrace__cut(tag, HITRACE__MAX_TAG_SIZE),
      .message = message});
}

bool OH_LOG_IsLoggable(unsigned int domain, const char *tag, LogLevel level) {
  return find_fault(level, domain, tag, "") == NO_FAULT && passes(level);
}

/* Every `type` counts as LOG_APP, so that no line can pass for hitrace's own.
 */
int OH_LOG_PrintMsgByLen(LogType type, LogLevel level, unsigned int domain,
                         const char *tag, size_t tagLen, const char *message,
                         size_t messageLen) {
  (void)type;
  if (!accepts(level, domain, tag, message)) return -1;
  return print(level, domain, hitrace__text_at(tag, tagLen),
               hitrace__text_at(message, messageLen));
}

int OH_LOG_PrintMsg(LogType type, LogLevel level, unsigned int domain,
                    const char *tag, const char *message) {
  (void)type;
  if (!accepts(level, domain, tag, message)) return -1;
  return print(
      level, domain, hitrace__text_of(tag),
      hitrace__text_at(message, strnlen(message, HITRACE__MESSAGE_ROOM)));
}

int OH_LOG_VPrint(LogType type, LogLevel level, unsigned int domain,
                  const char *tag, const char *fmt, va_list ap) {
  (void)type;
  if (!accepts(level, domain, tag, fmt)) return -1;
  if (!hitrace__log_is_heard()) return 0;
  char message[HITRACE__MESSAGE_ROOM];
  const size_t size =
      hitrace__format_masked(message, hitrace__log_shows_private(), fmt, ap);
  return print(level, domain, hitrace__text_of(tag),
               hitrace__text_at(message, size));
}

int OH_LOG_Print(LogType type, LogLevel level, unsigned int domain,
                 const char *tag, const char *fmt, ...) {
  va_list arguments;
  va_start(arguments, fmt);
  const int result = OH_LOG_VPrint(type, level, domain, tag, fmt, arguments);
  va_end(arguments);
  return result;
}
