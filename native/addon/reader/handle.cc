// Opens, steers and closes a reader.
#include <cerrno>
#include <cstdlib>
#include <string>
#include <vector>

#include "addon/reader/addon.h"

namespace hitrace {
namespace {

constexpr napi_type_tag kReaderTag = {0x6869747261636520, 0x7265616465720001};

// The reader is null once closed.
using Handle = Napi::External<hitrace__reader *>;

hitrace__reader **SlotOf(Napi::Value handle) {
  if (!handle.IsExternal() || !handle.As<Handle>().CheckTypeTag(&kReaderTag)) {
    return nullptr;
  }
  return handle.As<Handle>().Data();
}

Napi::Value Open(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  const auto list = info[0].As<Napi::Array>();
  std::vector<std::string> paths(list.Length());
  std::vector<const char *> pointers(paths.size());
  for (uint32_t i = 0; i < paths.size(); i++) {
    paths[i] = list.Get(i).As<Napi::String>().Utf8Value();
    pointers[i] = paths[i].c_str();
  }
  const std::string position = info[3].As<Napi::String>().Utf8Value();
  const hitrace__read_options options = {info[1].ToBoolean(),
                                         info[2].ToBoolean(),
                                         {position.data(), position.size()}};
  if (env.IsExceptionPending()) return {};

  hitrace__reader *reader =
      hitrace__reader_open(pointers.data(), pointers.size(), &options);
  if (reader == nullptr) {
    return errno == EINVAL ? Throw(env, "ERR_HITRACE_POSITION",
                                   "the saved position is damaged")
                           : ThrowOutOfMemory(env);
  }
  const Handle handle = Handle::New(env, new hitrace__reader *(reader),
                                    [](Napi::Env, hitrace__reader **slot) {
                                      hitrace__reader_close(*slot);
                                      delete slot;
                                    });
  handle.TypeTag(&kReaderTag);
  return handle;
}

void Close(const Napi::CallbackInfo &info) {
  hitrace__reader **slot = SlotOf(info[0]);
  if (slot == nullptr) return;
  hitrace__reader_close(*slot);
  *slot = nullptr;
}

int64_t TimeOr(Napi::Value value, int64_t fallback) {
  if (!value.IsBigInt()) return fallback;
  bool exact = false;
  const int64_t time = value.As<Napi::BigInt>().Int64Value(&exact);
  if (exact) return time;
  return value.ToString().Utf8Value()[0] == '-' ? INT64_MIN : INT64_MAX;
}

void Filter(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return;
  bool exact = false;
  const bool by_chain = info[1].IsBigInt();
  const hitrace__filter filter = {
      by_chain,
      by_chain ? info[1].As<Napi::BigInt>().Uint64Value(&exact) : 0,
      TimeOr(info[2], INT64_MIN),
      TimeOr(info[3], INT64_MAX),
      nullptr,
      false};
  hitrace__reader_filter(reader, &filter);
}

void Refresh(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader != nullptr) hitrace__reader_refresh(reader, info[1].ToBoolean());
}

Napi::Value Save(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  hitrace__output out = {};
  hitrace__reader_save(reader, &out);
  const Napi::Value position = out.failed
                                   ? ThrowOutOfMemory(info.Env())
                                   : ToString(info.Env(), {out.data, out.size});
  std::free(out.data);
  return position;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["open"] = Napi::Function::New<Open>(env);
  exports["close"] = Napi::Function::New<Close>(env);
  exports["filter"] = Napi::Function::New<Filter>(env);
  exports["refresh"] = Napi::Function::New<Refresh>(env);
  exports["save"] = Napi::Function::New<Save>(env);
});

}  // namespace

hitrace__reader *ReaderOf(Napi::Value handle) {
  hitrace__reader **slot = SlotOf(handle);
  if (slot != nullptr && *slot != nullptr) return *slot;
  Napi::TypeError::New(handle.Env(), "not an open reader")
      .ThrowAsJavaScriptException();
  return nullptr;
}

}  // namespace hitrace
