// What a reader knows about its files.
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <string>

#include "addon/reader/addon.h"

namespace hitrace {
namespace {

Napi::Value Overview(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const Napi::Env env = info.Env();
  const hitrace__overview overview = hitrace__reader_overview(reader);
  Napi::Object result = Napi::Object::New(env);
  result["startTime"] =
      Napi::BigInt::New(env, overview.started_ns + overview.wall_offset_ns);
  result["wallOffset"] = Napi::BigInt::New(env, overview.wall_offset_ns);
  result["eventsRead"] = ToNumber(env, overview.events_read);
  result["eventsPassed"] = ToNumber(env, overview.events_passed);
  result["eventsTotal"] = ToNumber(env, overview.events_total);
  result["orphanEnds"] = ToNumber(env, overview.orphan_ends);
  return result;
}

Napi::Object Describe(Napi::Env env, const hitrace__source &source,
                      int64_t wall_offset_ns) {
  const hitrace__process &process = *source.process;
  char key[sizeof "0123456789abcdef"];
  (void)std::snprintf(key, sizeof key, "%016" PRIx64, process.key);
  Napi::Object file = Napi::Object::New(env);
  file["file"] = source.path;
  file["pid"] = ToNumber(env, process.pid);
  file["key"] = key;
  file["name"] = process.name;
  file["script"] = process.script;
  file["host"] = process.host;
  file["service"] = process.service;
  file["resourceAttributes"] = process.resource_attributes;
  if (hitrace__text_of(process.context).size != 0) {
    file["context"] = process.context;
  }
  file["state"] = hitrace__source_state_name(source.state);
  if (source.state == HITRACE__SOURCE_FAILED) {
    file["error"] = std::strerror(source.error);
  }
  file["mode"] = source.ring ? "ring" : "full";
  file["startTime"] =
      Napi::BigInt::New(env, source.started_ns + wall_offset_ns);
  file["events"] = ToNumber(env, source.events);
  file["dropped"] = ToNumber(env, source.dropped);
  file["overwritten"] = ToNumber(env, source.overwritten);
  file["missed"] = ToNumber(env, source.missed);
  return file;
}

Napi::Value Files(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  const hitrace__overview overview = hitrace__reader_overview(reader);
  Napi::Array files = Napi::Array::New(info.Env());
  for (uint32_t i = 0; i < overview.source_count; i++) {
    files[i] = Describe(info.Env(), *hitrace__reader_source(reader, i),
                        overview.wall_offset_ns);
  }
  return files;
}

Napi::Value Problems(const Napi::CallbackInfo &info) {
  const hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  Napi::Array problems = Napi::Array::New(info.Env());
  for (uint32_t i = 0; i < hitrace__reader_overview(reader).problem_count;
       i++) {
    const hitrace__problem &problem = *hitrace__reader_problem(reader, i);
    Napi::Object entry = Napi::Object::New(info.Env());
    entry["file"] = problem.path;
    entry["code"] = std::string("ERR_HITRACE_") + problem.code;
    entry["message"] = std::string(problem.path) + ": " + problem.cause;
    problems[i] = entry;
  }
  return problems;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["overview"] = Napi::Function::New<Overview>(env);
  exports["files"] = Napi::Function::New<Files>(env);
  exports["problems"] = Napi::Function::New<Problems>(env);
});

}  // namespace
}  // namespace hitrace
