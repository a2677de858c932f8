// Values as people type them, for js/tools/send/variables.js. The sender does
// not load the core, which would record it.
#include <string>

#include "addon/reader/addon.h"

extern "C" {
#include "common/paths.h"
#include "common/values.h"
}

namespace hitrace {
namespace {

Napi::Value Tidy(const Napi::CallbackInfo &info) {
  const std::string typed = info[0].As<Napi::String>();
  return ToString(info.Env(), hitrace__tidy(hitrace__text_of(typed.c_str())));
}

// Throws an error that has the cause, and not the path.
Napi::Value ParsePath(const Napi::CallbackInfo &info) {
  const std::string typed = info[0].As<Napi::String>();
  char path[PATH_MAX];
  const int error = hitrace__parse_path(typed.c_str(), path);
  if (error != 0) return Throw(info.Env(), nullptr, hitrace__path_error(error));
  return Napi::String::New(info.Env(), path);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["tidyValue"] = Napi::Function::New<Tidy>(env);
  exports["parsePath"] = Napi::Function::New<ParsePath>(env);
});

}  // namespace
}  // namespace hitrace
