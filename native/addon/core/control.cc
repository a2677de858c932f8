// The control file, for the capture command. Failures come back as negative
// errno values.
#include "core/capture/control.h"

#include <string>

#include "addon/core/addon.h"

namespace hitrace {
namespace {

const hitrace__control_binding &Control() {
  return Binding<hitrace__control_binding>("control");
}

std::string Dir(const Napi::CallbackInfo &info) {
  return info[0].As<Napi::String>();
}

// prepareControl(setting) gives { dir, errno }.
Napi::Value Prepare(const Napi::CallbackInfo &info) {
  const std::string setting = Dir(info);
  char dir[PATH_MAX];
  Napi::Object result = Napi::Object::New(info.Env());
  result.Set("errno", Control().prepare(
                          setting.empty() ? nullptr : setting.c_str(), dir));
  result.Set("dir", dir);
  return result;
}

Napi::Value Read(const Napi::CallbackInfo &info) {
  const std::string dir = Dir(info);
  hitrace__control control{};
  Napi::Object result = Napi::Object::New(info.Env());
  result.Set("errno", Control().read(dir.c_str(), &control));
  result.Set("generation", control.generation);
  result.Set("captureId", static_cast<double>(control.capture_id));
  result.Set("sizeKb", control.size_kb);
  result.Set("isRing", control.mode != 0);
  result.Set("minLevel", control.min_level);
  result.Set("hasOwner", control.has_owner != 0);
  result.Set("isCapturing", Control().is_capturing(dir.c_str(), &control));
  return result;
}

// writeControl(dir, control) gives the number of processes that it woke.
Napi::Value Write(const Napi::CallbackInfo &info) {
  const auto given = info[1].As<Napi::Object>();
  const auto number = [&](const char *key) {
    return given.Get(key).ToNumber();
  };
  hitrace__control control{};
  control.generation = number("generation");
  control.capture_id = number("captureId").Int64Value();
  control.size_kb = number("sizeKb");
  control.mode = number("isRing");
  control.min_level = number("minLevel");
  control.has_owner = number("hasOwner");
  return Napi::Number::New(info.Env(),
                           Control().write(Dir(info).c_str(), &control));
}

Napi::Value OwnCapture(const Napi::CallbackInfo &info) {
  const int64_t id = info[1].As<Napi::Number>();
  return Napi::Number::New(info.Env(),
                           Control().own_capture(Dir(info).c_str(), id));
}

Napi::Value CaptureDir(const Napi::CallbackInfo &info) {
  char path[PATH_MAX];
  Control().capture_dir(Dir(info).c_str(),
                        info[1].As<Napi::Number>().Int64Value(), path);
  return Napi::String::New(info.Env(), path);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("prepareControl", Napi::Function::New<Prepare>(env));
  exports.Set("readControl", Napi::Function::New<Read>(env));
  exports.Set("writeControl", Napi::Function::New<Write>(env));
  exports.Set("ownCapture", Napi::Function::New<OwnCapture>(env));
  exports.Set("captureDir", Napi::Function::New<CaptureDir>(env));
});

}  // namespace
}  // namespace hitrace
