#include "addon/reader/addon.h"

namespace hitrace {
namespace {

const Part *first_part = nullptr;

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  for (const Part *part = first_part; part != nullptr; part = part->next) {
    part->init(env, exports);
  }
  return exports;
}

}  // namespace

Part::Part(Init init) noexcept : init(init), next(first_part) {
  first_part = this;
}

Napi::Value Throw(Napi::Env env, const char *code, const char *message) {
  napi_throw_error(env, code, message);
  return {};
}

NODE_API_MODULE(hitrace_reader, Init)

}  // namespace hitrace
