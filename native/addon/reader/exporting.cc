// Runs a native format, a piece at a time.
#include <string>

#include "addon/reader/addon.h"

namespace hitrace {
namespace {

using Job = Napi::External<hitrace__export>;

Napi::Value StartExport(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const std::string name = info[1].As<Napi::String>();
  const hitrace__format *format =
      name == "text" ? &hitrace__text_format : &hitrace__event_format;
  const Job job = Job::New(info.Env(), new hitrace__export(),
                           [](Napi::Env, hitrace__export *finished) {
                             hitrace__export_free(finished);
                             delete finished;
                           });
  if (hitrace__export_start(job.Data(), format, reader)) return job;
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
}  // namespace hitrace
