#include "core/js/binding.h"

#include <string.h>

#include "core/app_event/app_event.h"
#include "core/base/values_binding.h"
#include "core/capture/control.h"
#include "core/id/tracestate.h"
#include "core/js/core_binding.h"
#include "core/js/frames_binding.h"
#include "core/js/watch_binding.h"
#include "core/log/log_binding.h"
#include "core/napi/napi_binding.h"
#include "core/query/redact.h"

static const struct {
  const char *name;
  const void *table;
} bindings[] = {
    {"app event", &hitrace__app_event_table},
    {"control", &hitrace__control_table},
    {"core", &hitrace__core_table},
    {"frames", &hitrace__frames_table},
    {"log", &hitrace__log_table},
    {"napi", &hitrace__napi_table},
    {"query", &hitrace__query_table},
    {"tracestate", &hitrace__tracestate_table},
    {"values", &hitrace__values_table},
    {"watch", &hitrace__watch_table},
};

const void *hitrace__addon_binding(const char *name, int version) {
  if (version != HITRACE__BINDING_VERSION) return NULL;
  for (size_t at = 0; at < sizeof bindings / sizeof *bindings; at++) {
    if (strcmp(bindings[at].name, name) == 0) return bindings[at].table;
  }
  return NULL;
}
