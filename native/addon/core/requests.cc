// The shared memory, and the calls that make the core act on it.
#include <algorithm>

#include "addon/core/addon.h"
#include "core/js/core_binding.h"

namespace hitrace {
namespace {

constexpr size_t kRoom = TextRoom(HITRACE__MAX_NAME_SIZE);
// A count of the bytes that follow it, and room for the largest request.
constexpr size_t kFieldsSize = 16384;

const hitrace__core_binding &Core() {
  static const auto &core = Binding<hitrace__core_binding>("core");
  return core;
}

napi_value Perform(napi_env /*env*/, napi_callback_info /*info*/) {
  Core().perform();
  return nullptr;
}

// What js/support/fields.js has left in `buffer`.
hitrace__text FieldsIn(const void *buffer) {
  uint32_t size = 0;
  memcpy(&size, buffer, sizeof size);
  return hitrace__text_at(static_cast<const char *>(buffer) + sizeof size,
                          std::min<size_t>(size, kFieldsSize - sizeof size));
}

// performWith(name?), for a request with fields or a name that has no number.
napi_value PerformWith(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value name = nullptr;
  void *buffer = nullptr;
  napi_get_cb_info(env, info, &count, &name, nullptr, &buffer);
  char room[kRoom];
  const size_t size = count != 0 ? ReadText(env, name, room, kRoom).size : 0;
  Core().perform_with(hitrace__text_at(room, size), FieldsIn(buffer));
  return nullptr;
}

// createPerformWith(fields). The function keeps that ArrayBuffer alive. It is
// the runtime's own, so this also works where external memory is refused.
Napi::Value CreatePerformWith(const Napi::CallbackInfo &info) {
  auto fields = info[0].As<Napi::ArrayBuffer>();
  napi_value function = nullptr;
  if (fields.ByteLength() != kFieldsSize ||
      napi_create_function(info.Env(), "performWith", NAPI_AUTO_LENGTH,
                           PerformWith, fields.Data(), &function) != napi_ok) {
    return {};
  }
  Napi::Object result(info.Env(), function);
  result.Set("fields", fields);
  return result;
}

// defineName(text), for the number in `name`.
napi_value DefineName(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value text = nullptr;
  napi_get_cb_info(env, info, &count, &text, nullptr, nullptr);
  char room[kRoom];
  Core().define_name(
      hitrace__text_at(room, ReadText(env, text, room, kRoom).size));
  return nullptr;
}

// Leaves the new span in `operand`.
void JoinTraceparent(const Napi::CallbackInfo &info) {
  char room[kRoom];
  const size_t size = ReadText(info.Env(), info[0], room, kRoom).size;
  Core().traceparent_join(hitrace__text_at(room, size),
                          &Core().shared()->operand);
}

// For the slice of `operand` and `number`.
napi_value WriteTraceparent(napi_env env, napi_callback_info /*info*/) {
  const hitrace__shared *shared = Core().shared();
  char text[HITRACE_TRACEPARENT_SIZE];
  Core().traceparent_write(&shared->operand,
                           static_cast<uint64_t>(shared->number), text);
  napi_value result = nullptr;
  napi_create_string_latin1(env, text, sizeof text - 1, &result);
  return result;
}

// For the current id. Undefined outside a chain.
Napi::Value FormatTraceparent(const Napi::CallbackInfo &info) {
  char text[HITRACE_TRACEPARENT_SIZE];
  if (hitrace_traceparent_format(text, sizeof text) != 0) return {};
  return Napi::String::New(info.Env(), text);
}

// These two convert between `operand` and a Uint8Array.
void IdToBytes(const Napi::CallbackInfo &info) {
  auto bytes = info[0].As<Napi::Uint8Array>();
  OH_HiTrace_IdToBytes(&Core().shared()->operand.id, bytes.Data(),
                       static_cast<int>(bytes.ByteLength()));
}

void IdFromBytes(const Napi::CallbackInfo &info) {
  auto bytes = info[0].As<Napi::Uint8Array>();
  hitrace_context *operand = &Core().shared()->operand;
  *operand = {};
  OH_HiTrace_IdFromBytes(&operand->id, bytes.Data(),
                         static_cast<int>(bytes.ByteLength()));
}

void InheritChain(const Napi::CallbackInfo & /*info*/) {
  Core().inherit_chain();
}

// Undefined where the runtime refuses external memory.
napi_value Share(Napi::Env env, void *memory, size_t size) {
  napi_value buffer = nullptr;
  if (napi_create_external_arraybuffer(env, memory, size, nullptr, nullptr,
                                       &buffer) == napi_ok) {
    return buffer;
  }
  if (env.IsExceptionPending()) env.GetAndClearPendingException();
  return env.Undefined();
}

// The slow way to the shared memory, when it cannot be shared:
// accessWord(index) reads, and accessWord(index, value) writes.
Napi::Value AccessWord(const Napi::CallbackInfo &info) {
  const uint32_t index = info[0].As<Napi::Number>().Uint32Value();
  int32_t word = 0;
  if (index < sizeof(hitrace__shared) / sizeof word) {
    char *at = reinterpret_cast<char *>(Core().shared()) + index * sizeof word;
    if (info.Length() > 1) {
      word = info[1].As<Napi::Number>().Int32Value();
      memcpy(at, &word, sizeof word);
    }
    memcpy(&word, at, sizeof word);
  }
  return Napi::Number::New(info.Env(), word);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("shared", Share(env, Core().shared(), sizeof(hitrace__shared)));
  exports.Set("gate", Share(env, Core().gate, sizeof(uint32_t)));
  exports.Set("accessWord", Napi::Function::New<AccessWord>(env));
  ExportRaw(env, exports, "perform", Perform);
  exports.Set("createPerformWith", Napi::Function::New<CreatePerformWith>(env));
  ExportRaw(env, exports, "writeTraceparent", WriteTraceparent);
  ExportRaw(env, exports, "defineName", DefineName);
  exports.Set("joinTraceparent", Napi::Function::New<JoinTraceparent>(env));
  exports.Set("formatTraceparent", Napi::Function::New<FormatTraceparent>(env));
  exports.Set("idToBytes", Napi::Function::New<IdToBytes>(env));
  exports.Set("idFromBytes", Napi::Function::New<IdFromBytes>(env));
  exports.Set("inheritChain", Napi::Function::New<InheritChain>(env));
});

}  // namespace
}  // namespace hitrace
