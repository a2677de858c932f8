// Recorder control. Failures come back as negative errno values.
#include <string>

#include "addon/core/addon.h"
#include "core/js/core_binding.h"

namespace hitrace {
namespace {

Napi::Value Start(const Napi::CallbackInfo &info) {
  const std::string dir = info[0].As<Napi::String>();
  const bool is_ring = info[1].As<Napi::Boolean>();
  const uint32_t size_kb = info[2].As<Napi::Number>().Uint32Value();
  return Napi::Number::New(
      info.Env(),
      hitrace_recorder_start(dir.c_str(),
                             is_ring ? HITRACE_MODE_RING : HITRACE_MODE_FULL,
                             size_kb));
}

void Stop(const Napi::CallbackInfo & /*info*/) { hitrace_recorder_stop(); }

Napi::Value Snapshot(const Napi::CallbackInfo &info) {
  const std::string dir = info[0].As<Napi::String>();
  return Napi::Number::New(info.Env(), hitrace_recorder_snapshot(dir.c_str()));
}

Napi::Value IsRecording(const Napi::CallbackInfo &info) {
  return Napi::Boolean::New(info.Env(), OH_HiTrace_IsTraceEnabled());
}

void SetScript(const Napi::CallbackInfo &info) {
  const std::string name = info[0].As<Napi::String>();
  Binding<hitrace__core_binding>("core").set_script(name.c_str());
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("startRecording", Napi::Function::New<Start>(env));
  exports.Set("stopRecording", Napi::Function::New<Stop>(env));
  exports.Set("snapshotRecording", Napi::Function::New<Snapshot>(env));
  exports.Set("isRecording", Napi::Function::New<IsRecording>(env));
  exports.Set("setScript", Napi::Function::New<SetScript>(env));
});

}  // namespace
}  // namespace hitrace
