/* OpenHarmony's HiLog, for C and C++. Each line carries the thread's id.
 *
 * Every function is safe from any thread, but not from a signal handler. None
 * changes errno. Strings are UTF-8, and are cut on a character boundary: a tag
 * to 31 bytes and a message to 4,096. A domain is 0 to 0xFFFF, or 0xD0xxxxx.
 */
#ifndef HITRACE_HILOG_LOG_H
#define HITRACE_HILOG_LOG_H

#include <hitrace/trace.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* Define these before this header. Without a tag, the macros print nothing. */
#ifndef LOG_DOMAIN
#define LOG_DOMAIN 0
#endif
#ifndef LOG_TAG
#define LOG_TAG NULL
#endif

/* Only Clang can check a format that has privacy markers. */
#ifdef __clang__
#define HITRACE_LOG_FORMAT_(first) __attribute__((format(os_log, 5, first)))
#else
#define HITRACE_LOG_FORMAT_(first)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Only a callback sees LOG_CORE, on hitrace's own lines. */
typedef enum LogType { LOG_APP = 0, LOG_CORE = 3 } LogType;

/* <syslog.h> gives two of these names other values. The OH_LOG_ macros work
 * beside it all the same. */
#pragma push_macro("LOG_DEBUG")
#pragma push_macro("LOG_INFO")
#undef LOG_DEBUG
#undef LOG_INFO
typedef enum LogLevel {
  LOG_DEBUG = 3,
  LOG_INFO = 4,
  LOG_WARN = 5,
  LOG_ERROR = 6,
  LOG_FATAL = 7
} LogLevel;
#pragma pop_macro("LOG_DEBUG")
#pragma pop_macro("LOG_INFO")

/* How a program's level combines with HITRACE_LOG_LEVEL. */
typedef enum PreferStrategy {
  UNSET_LOGLEVEL = 0,   /* the variable alone */
  PREFER_CLOSE_LOG = 1, /* the higher of the two */
  PREFER_OPEN_LOG = 2   /* the lower of the two */
} PreferStrategy;

/* `fmt` is printf's, with an optional {public} or {private} straight after each
 * `%`. A value that is not marked public prints as <private>.
 *
 * At %n, a positional argument or a conversion that printf does not have, no
 * more arguments are read, and the rest of `fmt` is printed as it is.
 *
 * Returns the message's size, or -1 if the level is filtered out, an argument
 * is bad or the line could not be written. */
HITRACE_API int OH_LOG_Print(LogType type, LogLevel level, unsigned int domain,
                             const char *tag, const char *fmt, ...)
    HITRACE_LOG_FORMAT_(6);
HITRACE_API int OH_LOG_VPrint(LogType type, LogLevel level, unsigned int domain,
                              const char *tag, const char *fmt, va_list ap)
    HITRACE_LOG_FORMAT_(0);

/* These print `message` as it is, so all of it is public. */
HITRACE_API int OH_LOG_PrintMsg(LogType type, LogLevel level,
                                unsigned int domain, const char *tag,
                                const char *message);
HITRACE_API int OH_LOG_PrintMsgByLen(LogType type, LogLevel level,
                                     unsigned int domain, const char *tag,
                                     size_t tagLen, const char *message,
                                     size_t messageLen);

HITRACE_API bool OH_LOG_IsLoggable(unsigned int domain, const char *tag,
                                   LogLevel level);

/* These set the level of the whole process, JavaScript included. The first is
 * the second with PREFER_CLOSE_LOG. */
HITRACE_API void OH_LOG_SetMinLogLevel(LogLevel level);
HITRACE_API void OH_LOG_SetLogLevel(LogLevel level, PreferStrategy prefer);

/* Runs on the logging thread for each line that passes the level, apart from
 * lines that it logs itself. `msg` is masked, but has no id prefix and is not
 * escaped. The strings last until it returns. */
typedef void (*LogCallback)(const LogType type, const LogLevel level,
                            const unsigned int domain, const char *tag,
                            const char *msg);

/* Replaces the process's one callback; NULL removes it. Another thread may
 * still be inside the former one. Lines go on being written. */
HITRACE_API void OH_LOG_SetCallback(LogCallback callback);

#define HITRACE_LOG_AT_(type, level, ...)                           \
  ((void)OH_LOG_Print(type, (LogLevel)(level), LOG_DOMAIN, LOG_TAG, \
                      __VA_ARGS__))

/* OH_LOG_INFO(LOG_APP, "took %{public}d ms", ms) */
#define OH_LOG_DEBUG(type, ...) HITRACE_LOG_AT_(type, 3, __VA_ARGS__)
#define OH_LOG_INFO(type, ...) HITRACE_LOG_AT_(type, 4, __VA_ARGS__)
#define OH_LOG_WARN(type, ...) HITRACE_LOG_AT_(type, 5, __VA_ARGS__)
#define OH_LOG_ERROR(type, ...) HITRACE_LOG_AT_(type, 6, __VA_ARGS__)
#define OH_LOG_FATAL(type, ...) HITRACE_LOG_AT_(type, 7, __VA_ARGS__)

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/log.h>
#endif

#endif
