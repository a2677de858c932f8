/* What OTLP's two encodings share. */
#ifndef HITRACE_READER_OTLP_H
#define HITRACE_READER_OTLP_H

#include "reader/send/send_batch.h"

enum {
  HITRACE__OTLP_KNOWS_IF_REMOTE = 0x100,
  HITRACE__OTLP_PARENT_IS_REMOTE = 0x200,
};

static inline uint32_t hitrace__otlp_kind(const struct hitrace__span *span) {
  return span->kind + 1U;
}

static inline uint32_t hitrace__otlp_flags(const struct hitrace__span *span) {
  return span->trace_flags | HITRACE__OTLP_KNOWS_IF_REMOTE |
         (span->remote_parent ? HITRACE__OTLP_PARENT_IS_REMOTE : 0);
}

#endif
