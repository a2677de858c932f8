// Runs a native format, a piece at a time.
#include <string>

#include "addon/reader/addon.h"

namespace hitrace {
namespace {

const Format *first_format = nullptr;

const Format text_format("text", &hitrace__text_format);
const Format json_format("json", &hitrace__json_format);
const Format log_format("log", &hitrace__log_format);
const Format event_format("events", &hitrace__event_format);

using Job = Napi::External<hitrace__export>;

Napi::Value StartExport(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const std::string name = info[1].As<Napi::String>().Utf8Value();
  const Format *format = first_format;
  while (format != nullptr && name != format->name) format = format->next;
  if (format == nullptr) {
    return Throw(info.Env(), "ERR_HITRACE_FORMAT", "no such format");
  }
  const Job job = Job::New(info.Env(), new hitrace__export(),
                           [](Napi::Env, hitrace__export *finished) {
                             hitrace__export_free(finished);
                             delete finished;
                           });
  if (hitrace__export_start(job.Data(), format->format, reader)) return job;
  return ThrowOutOfMemory(info.Env());
}

// Returns the next piece, or nothing after the last.
Napi::Value ContinueExport(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  hitrace__export *job = info[1].As<Job>().Data();
  if (job == nullptr || job->done) return {};
  hitrace__export_step(job, reader);
  if (job->out.failed) return ThrowOutOfMemory(info.Env());
  const Napi::Value piece = Napi::Buffer<char>::Copy(
      info.Env(), job->out.size != 0 ? job->out.data : "", job->out.size);
  job->out.size = 0;
  if (job->done) hitrace__export_free(job);
  return piece;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["startExport"] = Napi::Function::New<StartExport>(env);
  exports["continueExport"] = Napi::Function::New<ContinueExport>(env);
});

}  // namespace

Format::Format(const char *name, const hitrace__format *format) noexcept
    : name(name), format(format), next(first_format) {
  first_format = this;
}

}  // namespace hitrace
