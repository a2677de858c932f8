/* <hilog/log.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_LOG_H
#define HITRACE_OPTIONAL_LOG_H

#include <hitrace/optional/forward.h>

static inline int OH_LOG_Print(LogType type, LogLevel level,
                               unsigned int domain, const char *tag,
                               const char *fmt, ...) {
  va_list arguments;
  va_start(arguments, fmt);
  const int size = OH_LOG_VPrint(type, level, domain, tag, fmt, arguments);
  va_end(arguments);
  return size;
}

HITRACE__FORWARD(int, OH_LOG_VPrint,
                 (LogType type, LogLevel level, unsigned int domain,
                  const char *tag, const char *fmt, va_list ap),
                 (type, level, domain, tag, fmt, ap), -1)
HITRACE__FORWARD(int, OH_LOG_PrintMsg,
                 (LogType type, LogLevel level, unsigned int domain,
                  const char *tag, const char *message),
                 (type, level, domain, tag, message), -1)
HITRACE__FORWARD(int, OH_LOG_PrintMsgByLen,
                 (LogType type, LogLevel level, unsigned int domain,
                  const char *tag, size_t tagLen, const char *message,
                  size_t messageLen),
                 (type, level, domain, tag, tagLen, message, messageLen), -1)
HITRACE__FORWARD(bool, OH_LOG_IsLoggable,
                 (unsigned int domain, const char *tag, LogLevel level),
                 (domain, tag, level), false)
HITRACE__FORWARD_VOID(OH_LOG_SetMinLogLevel, (LogLevel level), (level))
HITRACE__FORWARD_VOID(OH_LOG_SetLogLevel,
                      (LogLevel level, PreferStrategy prefer), (level, prefer))
HITRACE__FORWARD_VOID(OH_LOG_SetCallback, (LogCallback callback), (callback))

#endif
