// What the parts of the reader addon share. A part is one .cc file:
//
//   namespace hitrace {
//   namespace {
//   Napi::Value Count(const Napi::CallbackInfo &info) {
//     hitrace__reader *reader = ReaderOf(info[0]);
//     if (reader == nullptr) return {};
//     ...
//   }
//   const Part part([](Napi::Env env, Napi::Object exports) {
//     exports["count"] = Napi::Function::New<Count>(env);
//   });
//   }
//   }
#ifndef HITRACE_ADDON_READER_ADDON_H
#define HITRACE_ADDON_READER_ADDON_H

#include <napi.h>

extern "C" {
#include "reader/export/export.h"
#include "reader/stream/reader.h"
}

namespace hitrace {

// A static one adds its functions to the addon's exports.
struct Part {
  using Init = void (*)(Napi::Env env, Napi::Object exports);
  explicit Part(Init init) noexcept;
  const Init init;
  const Part *const next;
};

// The reader behind a JS Reader's `handle`. If it is closed or something else,
// throws into JS and returns nullptr. Ask again in every call.
hitrace__reader *ReaderOf(Napi::Value handle);

// Invalid UTF-8 becomes U+FFFD.
inline Napi::String ToString(Napi::Env env, hitrace__text text) {
  return Napi::String::New(env, text.size != 0 ? text.data : "", text.size);
}

inline Napi::Number ToNumber(Napi::Env env, uint64_t count) {
  return Napi::Number::New(env, static_cast<double>(count));
}

// Throws an error with a `code` into JS.
Napi::Value Throw(Napi::Env env, const char *code, const char *message);

inline Napi::Value ThrowOutOfMemory(Napi::Env env) {
  return Throw(env, "ERR_HITRACE_MEMORY", "out of memory while reading");
}

}  // namespace hitrace

#endif
