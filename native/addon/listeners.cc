// Wakes a JS thread when its trace listeners have news.
#include "addon/addon.h"
#include "core/core_binding.h"

namespace hitrace {
namespace {

struct Audience : hitrace__audience {
  napi_threadsafe_function on_news;
};

const hitrace__core_binding &Core() {
  return Binding<hitrace__core_binding>("core");
}

void Wake(hitrace__audience *audience) {
  napi_call_threadsafe_function(static_cast<Audience *>(audience)->on_news,
                                nullptr, napi_tsfn_nonblocking);
}

void Dismiss(void *data) {
  auto *audience = static_cast<Audience *>(data);
  Core().listeners_dismiss(audience);
  delete audience;
}

Audience *Unwrap(Napi::Value value) {
  return value.As<Napi::External<Audience>>().Data();
}

// createAudience(onNews). It lasts as long as the thread, but does not keep the
// thread alive.
Napi::Value CreateAudience(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  napi_threadsafe_function on_news = nullptr;
  if (napi_create_threadsafe_function(
          env, info[0], nullptr, Napi::String::New(env, "hitrace"), 0, 1,
          nullptr, nullptr, nullptr, nullptr, &on_news) != napi_ok) {
    return {};
  }
  napi_unref_threadsafe_function(env, on_news);
  auto *audience = new Audience{{Wake}, on_news};
  // Hooks run newest first, so this comes before the function's own.
  napi_add_env_cleanup_hook(env, Dismiss, audience);
  return Napi::External<Audience>::New(env, audience);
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
