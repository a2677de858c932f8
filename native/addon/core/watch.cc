// Starts the watching of a thread's event loop, and passes on what only JS
// knows: source maps, Node's work for libuv's threads, and why it ends.
#include <string>

#include "addon/core/addon.h"
#include "addon/core/waker.h"
#include "core/js/watch_binding.h"

namespace hitrace {
namespace {

const hitrace__watch_binding &Core() {
  return Binding<hitrace__watch_binding>("watch");
}

void Stop(hitrace__mapper * /*mapper*/) { Core().stop(); }

// watchLoop(threadId, ownFolder, onPlaces) returns whether it looks for stalls.
Napi::Value WatchLoop(const Napi::CallbackInfo &info) {
  const std::string folder = info[1].As<Napi::String>();
  const hitrace__watch_options options = {
      static_cast<napi_env>(info.Env()),
      info[0].As<Napi::Number>().Uint32Value(), folder.c_str(),
      Waker<hitrace__mapper>::Create<Stop>(info[2], "hitrace")};
  return Napi::Boolean::New(
      info.Env(), options.mapper != nullptr && Core().start(&options));
}

void SetIdle(const Napi::CallbackInfo &info) {
  Core().set_idle(info[0].As<Napi::Boolean>());
}

// nextPlace() returns [script, line, column], or undefined.
Napi::Value NextPlace(const Napi::CallbackInfo &info) {
  hitrace__js_place place{};
  if (!Core().next_place(&place)) return {};
  Napi::Array result = Napi::Array::New(info.Env());
  result[0U] =
      Napi::String::New(info.Env(), place.script.data, place.script.size);
  result[1U] = place.line;
  result[2U] = place.column;
  return result;
}

// recordPlace(script, line, column, source, sourceLine, sourceColumn)
void RecordPlace(const Napi::CallbackInfo &info) {
  const std::string script = info[0].As<Napi::String>();
  const std::string source = info[3].As<Napi::String>();
  const auto number = [&](size_t at) {
    return info[at].As<Napi::Number>().Uint32Value();
  };
  Core().record_place({{script.data(), script.size()}, number(1), number(2)},
                      {{source.data(), source.size()}, number(4), number(5)});
}

// enterPool(name, work) returns what to give leavePool once, or undefined.
Napi::Value EnterPool(const Napi::CallbackInfo &info) {
  char name[TextRoom(64)];
  hitrace__pool_job *job =
      Core().pool_enter(ReadText(info.Env(), info[0], name, sizeof name),
                        info[1].As<Napi::Number>().Int32Value());
  if (job == nullptr) return {};
  return Napi::External<hitrace__pool_job>::New(info.Env(), job);
}

void LeavePool(const Napi::CallbackInfo &info) {
  Core().pool_leave(info[0].As<Napi::External<hitrace__pool_job>>().Data());
}

void WatchDeaths(const Napi::CallbackInfo & /*info*/) { Core().watch_deaths(); }

// noteUncaught(error, stack, isUnhandled)
void NoteUncaught(const Napi::CallbackInfo &info) {
  char error[TextRoom(HITRACE__MAX_NAME_SIZE)];
  char stack[TextRoom(HITRACE__MAX_MESSAGE_SIZE)];
  Core().note_uncaught(ReadText(info.Env(), info[0], error, sizeof error),
                       ReadText(info.Env(), info[1], stack, sizeof stack),
                       info[2].As<Napi::Boolean>());
}

// noteCaller(ownFolder, status)
void NoteCaller(const Napi::CallbackInfo &info) {
  const std::string folder = info[0].As<Napi::String>();
  Core().note_caller(static_cast<napi_env>(info.Env()), folder.c_str(),
                     info[1].As<Napi::Number>().Int32Value());
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("watchLoop", Napi::Function::New<WatchLoop>(env));
  exports.Set("enterPool", Napi::Function::New<EnterPool>(env));
  exports.Set("leavePool", Napi::Function::New<LeavePool>(env));
  exports.Set("watchDeaths", Napi::Function::New<WatchDeaths>(env));
  exports.Set("noteUncaught", Napi::Function::New<NoteUncaught>(env));
  exports.Set("noteCaller", Napi::Function::New<NoteCaller>(env));
  exports.Set("setIdle", Napi::Function::New<SetIdle>(env));
  exports.Set("nextPlace", Napi::Function::New<NextPlace>(env));
  exports.Set("recordPlace", Napi::Function::New<RecordPlace>(env));
});

}  // namespace
}  // namespace hitrace
