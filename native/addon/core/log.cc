// hilog. JS formats the message, and the core does the rest.
#include "core/log/log.h"

#include <hilog/log.h>

#include <array>

#include "addon/core/addon.h"
#include "core/log/log_binding.h"

namespace hitrace {
namespace {

const hitrace__log_binding &Log() {
  static const auto &log = Binding<hitrace__log_binding>("log");
  return log;
}

// printLog(message[, tag])
napi_value Print(napi_env env, napi_callback_info info) {
  std::array<napi_value, 2> arguments;
  size_t count = arguments.size();
  napi_get_cb_info(env, info, &count, arguments.data(), nullptr, nullptr);
  char message[TextRoom(HITRACE__MAX_MESSAGE_SIZE)];
  char tag[TextRoom(HITRACE__MAX_TAG_SIZE)];
  const size_t message_size =
      ReadText(env, arguments[0], message, sizeof message).size;
  const size_t tag_size =
      count > 1 ? ReadText(env, arguments[1], tag, sizeof tag).size : 0;
  Log().print(hitrace__text_at(message, message_size),
              hitrace__text_at(tag, tag_size));
  return nullptr;
}

uint32_t ToUint(Napi::Value value) {
  return value.As<Napi::Number>().Uint32Value();
}

Napi::Value ReadSwitch(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(), Log().read_switch(ToUint(info[0])));
}

// Only for runtimes that allow external memory.
Napi::Value ShareSwitches(const Napi::CallbackInfo &info) {
  return Napi::ArrayBuffer::New(info.Env(), Log().switches,
                                HITRACE__LOG_SWITCH_COUNT * sizeof(uint32_t));
}

void SetLevel(const Napi::CallbackInfo &info) {
  OH_LOG_SetLogLevel(static_cast<LogLevel>(ToUint(info[0])),
                     static_cast<PreferStrategy>(ToUint(info[1])));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  ExportRaw(env, exports, "printLog", Print);
  exports.Set("readLogSwitch", Napi::Function::New<ReadSwitch>(env));
  exports.Set("shareLogSwitches", Napi::Function::New<ShareSwitches>(env));
  exports.Set("setLogLevel", Napi::Function::New<SetLevel>(env));
});

}  // namespace
}  // namespace hitrace
