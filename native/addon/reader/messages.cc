// Lets the commands that are written in JS read and write as the others do.
#include <string>

#include "addon/reader/addon.h"

extern "C" {
#include "cli/messages.h"
#include "cli/recordings.h"
#include "cli/sink.h"
#include "common/values.h"
}

namespace hitrace {
namespace {

std::string StringOf(Napi::Value value) { return value.As<Napi::String>(); }

void Say(const Napi::CallbackInfo &info) {
  hitrace__say("%s", StringOf(info[0]).c_str());
}

void ShowProgress(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[1]);
  if (reader == nullptr) return;
  hitrace__show_progress(StringOf(info[0]).c_str(), reader);
}

void SayLosses(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader != nullptr) hitrace__say_losses(reader);
}

// This and the next two return an exit status.
Napi::Value SayProblems(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const uint32_t first = info[1].As<Napi::Number>();
  return ToNumber(info.Env(), hitrace__say_problems(reader, first));
}

Napi::Value Print(const Napi::CallbackInfo &info) {
  std::string text = StringOf(info[0]);
  hitrace__output out = {text.data(), text.size(), text.size(), false};
  return ToNumber(info.Env(), hitrace__print(&out));
}

Napi::Value WriteText(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const std::string file = StringOf(info[1]);
  hitrace__sink sink;
  hitrace__open_sink(&sink, file.c_str());
  hitrace__drain_export(&sink, &hitrace__text_format, reader);
  return ToNumber(info.Env(), hitrace__close_sink(&sink));
}

// Takes the text, and the unit of a bare number. Returns nothing if it is
// wrong.
template <bool (*parse)(hitrace__text, uint64_t, uint64_t *)>
Napi::Value Parse(const Napi::CallbackInfo &info) {
  const std::string text = StringOf(info[0]);
  uint64_t amount = 0;
  const uint32_t unit = info[1].As<Napi::Number>();
  if (!parse({text.data(), text.size()}, unit, &amount)) return {};
  return ToNumber(info.Env(), amount);
}

// What HITRACE_DIR names, or nothing.
Napi::Value RecordingDir(const Napi::CallbackInfo &info) {
  char dir[PATH_MAX];
  if (!hitrace__named_recording(dir)) return {};
  return Napi::String::New(info.Env(), dir);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["say"] = Napi::Function::New<Say>(env);
  exports["showProgress"] = Napi::Function::New<ShowProgress>(env);
  exports["sayLosses"] = Napi::Function::New<SayLosses>(env);
  exports["sayProblems"] = Napi::Function::New<SayProblems>(env);
  exports["print"] = Napi::Function::New<Print>(env);
  exports["writeText"] = Napi::Function::New<WriteText>(env);
  exports["recordingDir"] = Napi::Function::New<RecordingDir>(env);
  exports["parseSize"] = Napi::Function::New<Parse<hitrace__parse_size>>(env);
  exports["parseDuration"] =
      Napi::Function::New<Parse<hitrace__parse_duration>>(env);
});

}  // namespace
}  // namespace hitrace
