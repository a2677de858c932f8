/* Log lines that carry the current id. */
#ifndef HITRACE_CORE_LOG_H
#define HITRACE_CORE_LOG_H

#include "core/text.h"

enum hitrace__log_level { HITRACE__LOG_INFO = 4, HITRACE__LOG_WARN = 5 };

/* Logs one of the chain's own lines, under C02D03/HiTraceC. */
__attribute__((format(printf, 2, 3))) void hitrace__log_chain(
    enum hitrace__log_level level, const char *format, ...);

#endif
