/* What a log line's numbers and fixed words mean, to its writer and reader. */
#ifndef HITRACE_COMMON_LOG_FIELDS_H
#define HITRACE_COMMON_LOG_FIELDS_H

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

/* A chain logs its own begin, end and tracepoints under this domain. */
enum { HITRACE__CHAIN_LOG_DOMAIN = 0xD002D03 };

/* A begin's message: the first, the chain's name, the second, two hex digits of
 * flags and a full stop. */
#define HITRACE__BEGIN_WORDS "HiTraceBegin name:"
#define HITRACE__FLAGS_WORDS " flags:0x"

#endif
