#include "addon/core/addon.h"

#include <dlfcn.h>

#include <string>

namespace hitrace {
namespace {

const Part *parts = nullptr;

std::string FileOf(const void *address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fname : "(unknown)";
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  if (hitrace__addon_binding("core", HITRACE__BINDING_VERSION) != nullptr) {
    Part::InitAll(env, exports);
    return exports;
  }
  const Napi::Error error = Napi::Error::New(
      env, FileOf(&parts) + " cannot use " +
               FileOf(reinterpret_cast<void *>(hitrace__addon_binding)) +
               ", which was loaded first and is of another version");
  error.Set("code", "ERR_HITRACE_VERSION_CONFLICT");
  error.ThrowAsJavaScriptException();
  return exports;
}

}  // namespace

Part::Part(Init init) noexcept : init_(init), next_(parts) { parts = this; }

void Part::InitAll(Napi::Env env, Napi::Object exports) {
  for (const Part *part = parts; part != nullptr; part = part->next_) {
    part->init_(env, exports);
  }
}

void ExportRaw(Napi::Env env, Napi::Object exports, const char *name,
               napi_callback callback) {
  napi_value function = nullptr;
  if (napi_create_function(env, name, NAPI_AUTO_LENGTH, callback, nullptr,
                           &function) == napi_ok) {
    exports.Set(name, function);
  }
}

}  // namespace hitrace

NAPI_MODULE_INIT() { return hitrace::Init(env, Napi::Object(env, exports)); }
