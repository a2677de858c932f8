#include "core/id/tracestate.h"

#include "addon/core/addon.h"

namespace hitrace {
namespace {

// Undefined if there is nothing to pass on.
Napi::Value CleanTracestate(const Napi::CallbackInfo &info) {
  static const auto &core = Binding<hitrace__tracestate_binding>("tracestate");
  char room[TextRoom(HITRACE__MAX_TRACESTATE_INPUT)];
  char cleaned[HITRACE__MAX_TRACESTATE_SIZE];
  const size_t size =
      core.clean(ReadText(info.Env(), info[0], room, sizeof room), cleaned);
  if (size == 0) return {};
  return Napi::String::New(info.Env(), cleaned, size);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("cleanTracestate", Napi::Function::New<CleanTracestate>(env));
});

}  // namespace
}  // namespace hitrace
