// What the parts of the addon share. Each part converts values for one area of
// the core, and holds no logic.
#ifndef HITRACE_ADDON_ADDON_H
#define HITRACE_ADDON_ADDON_H

#include <napi.h>

#include "common/text.h"
#include "core/js/binding.h"

namespace hitrace {

// A static Part adds its functions to the exports, in each thread that loads
// the addon.
class Part {
 public:
  using Init = void (*)(Napi::Env env, Napi::Object exports);
  explicit Part(Init init) noexcept;
  static void InitAll(Napi::Env env, Napi::Object exports);

 private:
  Init init_;
  const Part *next_;
};

// The table that the core offers as `name`.
template <typename Table>
const Table &Binding(const char *name) {
  return *static_cast<const Table *>(
      hitrace__addon_binding(name, HITRACE__BINDING_VERSION));
}

// For hot paths: skips what Napi::CallbackInfo does on every call.
void ExportRaw(Napi::Env env, Napi::Object exports, const char *name,
               napi_callback callback);

// Room for a string of `limit` bytes, and to see whether it is longer.
constexpr size_t TextRoom(size_t limit) {
  return limit + HITRACE__MAX_CHARACTER_SIZE + 1;
}

// Copies as much of a string as fits. Anything but a string gives a null
// `bytes`.
inline hitrace__text ReadText(napi_env env, napi_value value, char *buffer,
                              size_t room) {
  size_t size = 0;
  const bool is_string =
      napi_get_value_string_utf8(env, value, buffer, room, &size) == napi_ok;
  return hitrace__text_at(is_string ? buffer : nullptr, size);
}

}  // namespace hitrace

#endif
