// The shared memory, and the calls that make the core act on it.
#include <algorithm>
#include <array>

#include "addon/core/addon.h"
#include "core/js/core_binding.h"

namespace hitrace {
namespace {

constexpr size_t kMaxFields = 16;
constexpr size_t kRoom = TextRoom(HITRACE__MAX_NAME_SIZE);
// From format.h, which is C only.
constexpr uint8_t kStringTag = 6;
constexpr uint8_t kIntegerTag = 7;

const hitrace__core_binding &Core() {
  static const auto &core = Binding<hitrace__core_binding>("core");
  return core;
}

napi_value Perform(napi_env /*env*/, napi_callback_info /*info*/) {
  Core().perform();
  return nullptr;
}

struct FieldRoom {
  char key[TextRoom(UINT8_MAX)];
  char value[kRoom];
};

// `key` is a field's tag, or an attribute's name.
hitrace__field ReadField(napi_env env, napi_value key, napi_value value,
                         FieldRoom *room) {
  hitrace__field field{
      kStringTag, {}, ReadText(env, value, room->value, kRoom)};
  uint32_t tag = 0;
  int64_t integer = 0;
  if (napi_get_value_uint32(env, key, &tag) == napi_ok) {
    field.tag = static_cast<uint8_t>(tag);
    return field;
  }
  if (field.value.data == nullptr) {
    if (napi_get_value_int64(env, value, &integer) != napi_ok) return field;
    memcpy(room->value, &integer, sizeof integer);
    field.tag = kIntegerTag;
    field.value = hitrace__text_at(room->value, sizeof integer);
  }
  field.key = ReadText(env, key, room->key, sizeof room->key);
  return field;
}

// performWith(name, key, value, key, value, ...)
napi_value PerformWith(napi_env env, napi_callback_info info) {
  std::array<napi_value, 1 + 2 * kMaxFields> arguments;
  size_t count = 0;
  napi_get_cb_info(env, info, &count, nullptr, nullptr, nullptr);
  count = std::clamp<size_t>(count, 1, arguments.size());
  const size_t field_count = (count - 1) / 2;
  napi_get_cb_info(env, info, &count, arguments.data(), nullptr, nullptr);

  char name_room[kRoom];
  const size_t name_size = ReadText(env, arguments[0], name_room, kRoom).size;
  std::array<FieldRoom, kMaxFields> rooms;
  std::array<hitrace__field, kMaxFields> fields;
  for (size_t index = 0; index < field_count; index++) {
    fields[index] = ReadField(env, arguments[1 + 2 * index],
                              arguments[2 + 2 * index], &rooms[index]);
  }
  Core().perform_with(hitrace__text_at(name_room, name_size), fields.data(),
                      field_count);
  return nullptr;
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
  ExportRaw(env, exports, "performWith", PerformWith);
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
