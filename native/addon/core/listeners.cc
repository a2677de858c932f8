// Wakes a JS thread when its trace listeners have news.
#include "addon/core/addon.h"
#include "addon/core/waker.h"
#include "core/js/core_binding.h"

namespace hitrace {
namespace {

using Audience = hitrace__audience;

const hitrace__core_binding &Core() {
  return Binding<hitrace__core_binding>("core");
}

void Dismiss(Audience *audience) { Core().listeners_dismiss(audience); }

Audience *Unwrap(Napi::Value value) {
  return value.As<Napi::External<Audience>>().Data();
}

// createAudience(onNews)
Napi::Value CreateAudience(const Napi::CallbackInfo &info) {
  Audience *audience = Waker<Audience>::Create<Dismiss>(info[0], "hitrace");
  if (audience == nullptr) return {};
  return Napi::External<Audience>::New(info.Env(), audience);
}

Napi::Value AddListener(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(), Core().listeners_add(Unwrap(info[0])));
}

Napi::Value NextState(const Napi::CallbackInfo &info) {
  const int32_t index = info[1].As<Napi::Number>().Int32Value();
  return Napi::Number::New(info.Env(),
                           Core().listeners_next(Unwrap(info[0]), index));
}

Napi::Value RemoveListener(const Napi::CallbackInfo &info) {
  const int32_t index = info[0].As<Napi::Number>().Int32Value();
  return Napi::Number::New(info.Env(),
                           OH_HiTrace_UnregisterTraceListener(index));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("createAudience", Napi::Function::New<CreateAudience>(env));
  exports.Set("addListener", Napi::Function::New<AddListener>(env));
  exports.Set("nextState", Napi::Function::New<NextState>(env));
  exports.Set("removeListener", Napi::Function::New<RemoveListener>(env));
});

}  // namespace
}  // namespace hitrace
