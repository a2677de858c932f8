// Lets the core read the context that V8 carries, and have JS change it.
#include <memory>

#include "addon/core/addon.h"
#include "core/js/frames_binding.h"

namespace hitrace {
namespace {

const hitrace__frames_binding &Frames() {
  static const auto &frames = Binding<hitrace__frames_binding>("frames");
  return frames;
}

// A Node-API handle is the address of a V8 value.
uintptr_t TaggedPointer(napi_value value) {
  return *reinterpret_cast<const uintptr_t *>(value);
}

// Node refuses the call once the thread is stopping. A stack overflow must not
// surface in whoever changed the id.
void Adopt(void *state) {
  const auto &adopt = *static_cast<const Napi::FunctionReference *>(state);
  napi_env env = adopt.Env();
  napi_handle_scope scope = nullptr;
  if (napi_open_handle_scope(env, &scope) != napi_ok) return;
  napi_value function = adopt.Value();
  if (napi_call_function(env, function, function, 0, nullptr, nullptr) !=
      napi_ok) {
    napi_value error = nullptr;
    napi_get_and_clear_last_exception(env, &error);
  }
  napi_close_handle_scope(env, scope);
}

void Release(void *state) {
  Frames().detach();
  delete static_cast<Napi::FunctionReference *>(state);
}

// attachFrames(frame, context, adopt) returns whether the core can read them.
Napi::Value Attach(const Napi::CallbackInfo &info) {
  auto adopt = std::make_unique<Napi::FunctionReference>(
      Napi::Persistent(info[2].As<Napi::Function>()));
  const bool is_attached = Frames().attach(
      TaggedPointer(info[0]), TaggedPointer(info[1]), Adopt, adopt.get());
  if (is_attached) {
    napi_add_env_cleanup_hook(info.Env(), Release, adopt.release());
  }
  return Napi::Boolean::New(info.Env(), is_attached);
}

Napi::Value Verify(const Napi::CallbackInfo &info) {
  return Napi::Boolean::New(info.Env(), Frames().verify());
}

template <void (*hitrace__frames_binding::*kFunction)()>
napi_value Call(napi_env /*env*/, napi_callback_info /*info*/) {
  (Frames().*kFunction)();
  return nullptr;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  using Table = hitrace__frames_binding;
  exports.Set("attachFrames", Napi::Function::New<Attach>(env));
  exports.Set("verifyFrames", Napi::Function::New<Verify>(env));
  ExportRaw(env, exports, "detachFrames", Call<&Table::detach>);
  ExportRaw(env, exports, "setRootOfFrames", Call<&Table::set_root>);
  ExportRaw(env, exports, "lookAtFrame", Call<&Table::look>);
  ExportRaw(env, exports, "refreshFrame", Call<&Table::refresh>);
  ExportRaw(env, exports, "noteMechanism", Call<&Table::note_mechanism>);
});

}  // namespace
}  // namespace hitrace
