// The `hitrace` command. A function here that fails has already said why, and
// throws an error whose `status` is the exit status.
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "addon/reader/addon.h"

extern "C" {
#include "cli/command.h"
#include "cli/commands/record.h"
#include "cli/option_values.h"
#include "cli/recordings.h"
}

namespace hitrace {
namespace {

// A call, and the strings that it points into.
struct Call {
  std::vector<std::string> args;
  std::string version, include_dir, library_dir, preload;
  hitrace__installation installation;
  hitrace__call call;
  hitrace__record_run record;
};

using Handle = Napi::External<Call>;

Call *CallOf(const Napi::CallbackInfo &info) {
  return info[0].As<Handle>().Data();
}

Napi::Value Exit(Napi::Env env, int status) {
  const Napi::Error error = Napi::Error::New(env, "the command has ended");
  error.Set("status", Napi::Number::New(env, status));
  error.ThrowAsJavaScriptException();
  return {};
}

Napi::Array ToArray(Napi::Env env, const char *const *strings, size_t count) {
  Napi::Array array = Napi::Array::New(env);
  for (uint32_t i = 0; i < count; i++) array[i] = strings[i];
  return array;
}

Napi::Object Describe(Napi::Env env, const hitrace__call &call) {
  Napi::Array given = Napi::Array::New(env);
  for (uint32_t i = 0; i < call.given_count; i++) {
    const hitrace__given &option = call.given[i];
    Napi::Object entry = Napi::Object::New(env);
    entry["name"] = option.option->name;
    if (option.option->value != nullptr) entry["value"] = option.value;
    given[i] = entry;
  }
  Napi::Object result = Napi::Object::New(env);
  result["name"] = call.command->name;
  result["given"] = given;
  result["words"] = ToArray(env, call.words, call.word_count);
  return result;
}

// Runs the command, unless it needs Node: then it returns the parsed call.
Napi::Value StartCommand(const Napi::CallbackInfo &info) {
  const Handle handle =
      Handle::New(info.Env(), new Call(), [](Napi::Env, Call *finished) {
        hitrace__call_free(&finished->call);
        delete finished;
      });
  Call &own = *handle.Data();
  const auto list = info[0].As<Napi::Array>();
  own.args.resize(list.Length());
  std::vector<const char *> args(own.args.size());
  for (uint32_t i = 0; i < args.size(); i++) {
    args[i] = (own.args[i] = list.Get(i).As<Napi::String>()).c_str();
  }
  const auto keep = [&](std::string &copy, const char *key) {
    copy = info[1].As<Napi::Object>().Get(key).As<Napi::String>();
    return copy.c_str();
  };
  own.installation = {
      keep(own.version, "version"), keep(own.include_dir, "includeDir"),
      keep(own.library_dir, "libraryDir"), keep(own.preload, "preload")};

  const int status = hitrace__parse_call(&own.call, &own.installation,
                                         args.data(), args.size());
  if (status != HITRACE__PARSED) return Exit(info.Env(), status);
  if (!hitrace__needs_node(&own.call)) {
    return Exit(info.Env(), hitrace__run_call(&own.call));
  }
  Napi::Object call = Describe(info.Env(), own.call);
  call["handle"] = handle;
  return call;
}

Napi::Value Misuse(const Napi::CallbackInfo &info) {
  const std::string message = info[1].As<Napi::String>();
  return ToNumber(info.Env(),
                  hitrace__misuse(&CallOf(info)->call, "%s", message.c_str()));
}

// Returns nothing for an option that was not given.
Napi::Value DurationOption(const Napi::CallbackInfo &info) {
  const hitrace__call *call = &CallOf(info)->call;
  const std::string name = info[1].As<Napi::String>();
  if (hitrace__value_of(call, name.c_str()) == nullptr) return {};
  uint64_t ns = 0;
  const int status = hitrace__duration_option(call, name.c_str(), &ns);
  return status == 0 ? ToNumber(info.Env(), ns) : Exit(info.Env(), status);
}

void CheckQuery(const Napi::CallbackInfo &info) {
  hitrace__query query = {};
  const int status = hitrace__query_of(&CallOf(info)->call, &query);
  if (status != 0) Exit(info.Env(), status);
}

Napi::Value FindRecordings(const Napi::CallbackInfo &info) {
  hitrace__call *call = &CallOf(info)->call;
  hitrace__paths paths = {call->words, call->word_count, nullptr};
  const int status = hitrace__find_recordings(call, &paths);
  if (status != 0) return Exit(info.Env(), status);
  const Napi::Array found = ToArray(info.Env(), paths.names, paths.count);
  std::free(paths.found);
  return found;
}

// Returns the directory.
Napi::Value PrepareRecord(const Napi::CallbackInfo &info) {
  Call *own = CallOf(info);
  const int status = hitrace__prepare_record(&own->call, &own->record);
  if (status != 0) return Exit(info.Env(), status);
  return Napi::String::New(info.Env(), own->record.dir);
}

// On a thread of its own, as the sender needs the event loop and libuv's pool.
// The caller keeps the handle until its callback has had the status.
void RunRecord(const Napi::CallbackInfo &info) {
  const auto done = Napi::ThreadSafeFunction::New(
      info.Env(), info[1].As<Napi::Function>(), "hitrace record", 0, 1);
  std::thread([own = CallOf(info), done] {
    const int status = hitrace__run_record(&own->call, &own->record);
    done.BlockingCall([status](Napi::Env env, Napi::Function callback) {
      callback({ToNumber(env, status)});
    });
    done.Release();
  }).detach();
}

Napi::Value FinishRecord(const Napi::CallbackInfo &info) {
  Call *own = CallOf(info);
  return ToNumber(info.Env(), hitrace__finish_record(&own->call, &own->record));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["startCommand"] = Napi::Function::New<StartCommand>(env);
  exports["misuse"] = Napi::Function::New<Misuse>(env);
  exports["durationOption"] = Napi::Function::New<DurationOption>(env);
  exports["checkQuery"] = Napi::Function::New<CheckQuery>(env);
  exports["findRecordings"] = Napi::Function::New<FindRecordings>(env);
  exports["prepareRecord"] = Napi::Function::New<PrepareRecord>(env);
  exports["runRecord"] = Napi::Function::New<RunRecord>(env);
  exports["finishRecord"] = Napi::Function::New<FinishRecord>(env);
});

}  // namespace
}  // namespace hitrace
