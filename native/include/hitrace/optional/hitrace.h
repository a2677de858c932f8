/* <hitrace/hitrace.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_HITRACE_H
#define HITRACE_OPTIONAL_HITRACE_H

#include <hitrace/optional/forward.h>

HITRACE__FORWARD_VALUE(hitrace_context, hitrace_context_save, (void), ())
HITRACE__FORWARD_VOID(hitrace_context_restore, (const hitrace_context *context),
                      (context))
HITRACE__FORWARD(int, hitrace_chain_end, (const HiTraceId *id), (id), -ENOSYS)
HITRACE__FORWARD(int, hitrace_recorder_start,
                 (const char *dir, hitrace_mode mode, size_t size_kb),
                 (dir, mode, size_kb), -ENOSYS)
HITRACE__FORWARD_VOID(hitrace_recorder_stop, (void), ())
HITRACE__FORWARD(int, hitrace_recorder_snapshot, (const char *dir), (dir),
                 -ENOSYS)

static inline int hitrace_traceparent_parse(const char *text,
                                            hitrace_context *out) {
  HITRACE__FIND(hitrace_traceparent_parse);
  if (real) return real(text, out);
  if (out) memset(out, 0, sizeof *out);
  return -ENOSYS;
}

static inline int hitrace_traceparent_format(char *out, size_t size) {
  HITRACE__FIND(hitrace_traceparent_format);
  if (real) return real(out, size);
  if (out && size != 0) out[0] = '\0';
  return -ENOSYS;
}

#endif
