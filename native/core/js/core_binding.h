/* The binding named "core": ids, markers and listeners. */
#ifndef HITRACE_CORE_CORE_BINDING_H
#define HITRACE_CORE_CORE_BINDING_H

#include "common/text.h"
#include "core/base/shared.h"
#include "core/capture/listeners.h"

struct hitrace__core_binding {
  /* The calling thread's. It lasts as long as the thread. */
  struct hitrace__shared *(*shared)(void);
  void *gate;
  void (*perform)(void);
  void (*perform_with)(struct hitrace__text name, struct hitrace__text fields);
  void (*define_name)(struct hitrace__text text);
  bool (*traceparent_join)(struct hitrace__text text, hitrace_context *out);
  void (*traceparent_write)(const hitrace_context *span, uint64_t task_id,
                            char *out);
  void (*inherit_chain)(void);
  void (*set_script)(const char *name);
  int32_t (*listeners_add)(struct hitrace__audience *audience);
  int (*listeners_next)(struct hitrace__audience *audience, int32_t index);
  void (*listeners_dismiss)(struct hitrace__audience *audience);
};
extern const struct hitrace__core_binding hitrace__core_table;

#endif
