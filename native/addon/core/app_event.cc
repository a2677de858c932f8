// hiAppEvent. Failures come back as negative errno values.
#include "core/app_event/app_event.h"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <vector>

#include "addon/core/addon.h"
#include "addon/core/waker.h"
#include "core/js/core_binding.h"

namespace hitrace {
namespace {

const hitrace__app_event_binding &Events() {
  static const auto &events = Binding<hitrace__app_event_binding>("app event");
  return events;
}

std::string ToText(Napi::Value value) { return value.As<Napi::String>(); }

struct Write {
  hitrace__app_event *event = nullptr;
  hitrace_context context = hitrace_context_save();
  napi_async_work work = nullptr;
  napi_ref on_done = nullptr;
  int error = 0;
};

void Execute(napi_env /*env*/, void *data) {
  auto *write = static_cast<Write *>(data);
  write->error = Events().store(write->event);
}

void Dispose(napi_env env, Write *write) {
  napi_delete_reference(env, write->on_done);
  napi_delete_async_work(env, write->work);
  Events().release(write->event);
  delete write;
}

// Plain Node-API, whose calls just fail in a worker that is being stopped.
void Complete(napi_env env, napi_status status, void *data) {
  auto *write = static_cast<Write *>(data);
  // The core's queue holds the event until it has been stored.
  if (status == napi_cancelled) Execute(env, data);
  napi_value on_done = nullptr;
  napi_value receiver = nullptr;
  std::array<napi_value, 2> arguments{};
  napi_get_reference_value(env, write->on_done, &on_done);
  napi_get_undefined(env, &receiver);
  napi_create_int32(env, write->error, &arguments[0]);
  napi_create_string_utf8(env, Events().dir_of(write->event), NAPI_AUTO_LENGTH,
                          &arguments[1]);

  const hitrace_context outer = hitrace_context_save();
  hitrace_context_restore(&write->context);
  napi_call_function(env, receiver, on_done, arguments.size(), arguments.data(),
                     nullptr);
  hitrace_context_restore(&outer);
  Dispose(env, write);
}

// writeAppEvent(domain, name, type, paramsJson, onDone(errno, dir))
Napi::Value StartWrite(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  const std::string domain = ToText(info[0]);
  const std::string name = ToText(info[1]);
  const std::string params = ToText(info[3]);
  const hitrace__app_event_info event = {
      domain.c_str(), name.c_str(), info[2].As<Napi::Number>().Uint32Value(),
      hitrace__text_at(params.data(), params.size())};

  auto *write = new Write;
  const bool is_ready =
      napi_create_reference(env, info[4], 1, &write->on_done) == napi_ok &&
      napi_create_async_work(env, nullptr,
                             Napi::String::New(env, "hiAppEvent.write"),
                             Execute, Complete, write, &write->work) == napi_ok;
  const int error = is_ready ? Events().submit(&event, &write->event) : -ENOMEM;
  if (error == 0) {
    napi_queue_async_work(env, write->work);
  } else {
    Dispose(env, write);
  }
  return Napi::Number::New(env, error);
}

// configureAppEvents(isDisabled, quota); undefined leaves one as it is.
void Configure(const Napi::CallbackInfo &info) {
  if (info[0].IsBoolean()) Events().set_disabled(info[0].As<Napi::Boolean>());
  if (info[1].IsNumber()) {
    Events().set_quota(
        static_cast<uint64_t>(info[1].As<Napi::Number>().Int64Value()));
  }
}

Napi::Value AreDisabled(const Napi::CallbackInfo &info) {
  return Napi::Boolean::New(info.Env(), Events().is_disabled());
}

Napi::Value Clear(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(), Events().clear());
}

Napi::Value LastSequence(const Napi::CallbackInfo &info) {
  return Napi::Number::New(info.Env(),
                           static_cast<double>(Events().last_sequence()));
}

// setCustomParams(domain, name, key, json, key, json, ...)
Napi::Value SetParams(const Napi::CallbackInfo &info) {
  std::vector<std::string> texts(info.Length());
  for (size_t at = 0; at < texts.size(); at++) texts[at] = ToText(info[at]);
  std::vector<hitrace__app_event_param> params;
  for (size_t at = 2; at + 1 < texts.size(); at += 2) {
    params.push_back({texts[at].c_str(), texts[at + 1].c_str()});
  }
  return Napi::Number::New(
      info.Env(), Events().set_params(texts[0].c_str(), texts[1].c_str(),
                                      params.data(), params.size()));
}

void AppendMember(const hitrace__app_event_param *param, void *data) {
  std::string &members = *static_cast<std::string *>(data);
  members.append(members.empty() ? "\"" : ",\"").append(param->key);
  members.append("\":").append(param->json);
}

// customParams(domain, name) gives JSON, where a key's last value counts.
Napi::Value GetParams(const Napi::CallbackInfo &info) {
  std::string members;
  Events().visit_params(ToText(info[0]).c_str(), ToText(info[1]).c_str(),
                        AppendMember, &members);
  return Napi::String::New(info.Env(), "{" + members + "}");
}

using Inbox = hitrace__app_event_inbox;

void CloseInbox(Inbox *inbox) { Events().close_inbox(inbox); }

// openAppEventInbox(onNotice)
Napi::Value OpenInbox(const Napi::CallbackInfo &info) {
  Inbox *inbox = Waker<Inbox>::Create<CloseInbox>(info[0], "hiAppEvent");
  if (inbox == nullptr) return {};
  Events().open_inbox(inbox);
  return Napi::External<Inbox>::New(info.Env(), inbox);
}

// Gives the line, or undefined. Leaves its sequence in the shared `number`, and
// its context in `operand`.
Napi::Value TakeNotice(const Napi::CallbackInfo &info) {
  hitrace__app_event_notice *notice =
      Events().take_notice(info[0].As<Napi::External<Inbox>>().Data());
  if (notice == nullptr) return {};
  hitrace__shared *shared = Binding<hitrace__core_binding>("core").shared();
  shared->operand = notice->context;
  shared->number = static_cast<double>(notice->sequence);
  napi_value line = nullptr;
  napi_create_string_utf8(info.Env(), notice->line, notice->size, &line);
  free(notice);
  return {info.Env(), line};
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("writeAppEvent", Napi::Function::New<StartWrite>(env));
  exports.Set("configureAppEvents", Napi::Function::New<Configure>(env));
  exports.Set("appEventsAreDisabled", Napi::Function::New<AreDisabled>(env));
  exports.Set("clearAppEvents", Napi::Function::New<Clear>(env));
  exports.Set("lastAppEventSequence", Napi::Function::New<LastSequence>(env));
  exports.Set("setCustomParams", Napi::Function::New<SetParams>(env));
  exports.Set("customParams", Napi::Function::New<GetParams>(env));
  exports.Set("openAppEventInbox", Napi::Function::New<OpenInbox>(env));
  exports.Set("takeAppEventNotice", Napi::Function::New<TakeNotice>(env));
});

}  // namespace
}  // namespace hitrace
