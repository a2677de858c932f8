// The sender of reader/send/send.h.
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <string>

#include "addon/reader/addon.h"

extern "C" {
#include "reader/send/send.h"
}

namespace hitrace {
namespace {

using Handle = Napi::External<hitrace__sender>;

hitrace__text BytesOf(Napi::Value value) {
  const auto buffer = value.As<Napi::Buffer<char>>();
  return {buffer.Data(), buffer.Length()};
}

// Frees the output. Its bytes go to the start of `spare`, if they fit there.
Napi::Value ToBuffer(Napi::Env env, const hitrace__output &out,
                     Napi::Value spare = {}) {
  const char *bytes = out.size != 0 ? out.data : "";
  Napi::Value buffer = spare;
  if (out.failed) {
    buffer = ThrowOutOfMemory(env);
  } else if (!spare.IsEmpty() && BytesOf(spare).size >= out.size) {
    std::memcpy(spare.As<Napi::Buffer<char>>().Data(), bytes, out.size);
  } else {
    buffer = Napi::Buffer<char>::Copy(env, bytes, out.size);
  }
  std::free(out.data);
  return buffer;
}

int64_t IntegerAt(Napi::Object object, const char *key) {
  return object.Get(key).As<Napi::Number>().Int64Value();
}

// newSender(options), as js/tools/send/spans.js has them.
Napi::Value NewSender(const Napi::CallbackInfo &info) {
  const auto given = info[0].As<Napi::Object>();
  hitrace__send_options options = {};
  // The query points into these, which a deque never moves.
  std::deque<std::string> texts = {given.Get("name").ToString()};
  hitrace__query_name(&options.query, texts.back().c_str());
  const auto where = given.Get("where").As<Napi::Array>();
  for (uint32_t i = 0; i < where.Length(); i++) {
    texts.push_back(where.Get(i).ToString());
    hitrace__query_where(&options.query, texts.back().c_str());
  }
  const int64_t slower_than_ns = IntegerAt(given, "slowerThanNs");
  options.query.by_duration = slower_than_ns >= 0;
  options.query.slower_than_ns = static_cast<uint64_t>(slower_than_ns);
  options.query.failed = given.Get("failed").ToBoolean();
  options.sample = given.Get("sample").As<Napi::Number>().DoubleValue();
  options.follow = given.Get("follow").ToBoolean();
  options.idle_ns = IntegerAt(given, "idleNs");
  options.hung_ns = IntegerAt(given, "hungNs");
  options.owed = BytesOf(given.Get("owed"));
  options.kept = BytesOf(given.Get("kept"));
  hitrace__sender *sender = hitrace__sender_new(&options);
  if (sender == nullptr) return ThrowOutOfMemory(info.Env());
  return Handle::New(info.Env(), sender, [](Napi::Env, hitrace__sender *done) {
    hitrace__sender_free(done);
  });
}

Napi::Value ToProgress(Napi::Env env, hitrace__send_progress progress) {
  static const char *const names[] = {"more", "full", "drained"};
  if (progress == HITRACE__SEND_NO_MEMORY) return ThrowOutOfMemory(env);
  return Napi::String::New(env, names[progress]);
}

Napi::Value Survey(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[1]);
  if (reader == nullptr) return {};
  return ToProgress(
      info.Env(), hitrace__sender_survey(info[0].As<Handle>().Data(), reader));
}

Napi::Value WhyNone(const Napi::CallbackInfo &info) {
  hitrace__output why = {};
  hitrace__sender_put_why_none(&why, info[0].As<Handle>().Data());
  return ToBuffer(info.Env(), why);
}

Napi::Value Fill(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[1]);
  if (reader == nullptr) return {};
  return ToProgress(info.Env(), hitrace__sender_fill(
                                    info[0].As<Handle>().Data(), reader,
                                    info[2].As<Napi::Number>().Uint32Value()));
}

// `context` is a JS function that gives keys and values in turn.
void Describe(void *context, const hitrace__process *process,
              hitrace__output *out) {
  const Napi::Function describe = *static_cast<Napi::Function *>(context);
  const Napi::Env env = describe.Env();
  Napi::Object who = Napi::Object::New(env);
  who["pid"] = ToNumber(env, process->pid);
  who["key"] = Napi::BigInt::New(env, process->key);
  who["name"] = process->name;
  // Older files say only whether there was a main script.
  who["isNode"] = (process->context != nullptr && *process->context != '\0') ||
                  *process->script != '\0' ||
                  std::strcmp(process->name, "node") == 0;
  who["host"] = process->host;
  who["service"] = process->service;
  who["resourceAttributes"] = process->resource_attributes;
  const Napi::Value result = describe.Call({who});
  if (env.IsExceptionPending()) return;

  const auto list = result.As<Napi::Array>();
  for (uint32_t i = 0; i < list.Length(); i += 2) {
    const Napi::Value value = list.Get(i + 1);
    const std::string key = list.Get(i).ToString();
    const std::string text = value.ToString();
    if (value.IsNumber()) {
      hitrace__put_integer_attribute(out, key.c_str(),
                                     value.As<Napi::Number>().Int64Value());
    } else {
      hitrace__attribute attribute = {};
      attribute.key = {key.data(), key.size()};
      attribute.type = HITRACE__VALUE_STRING;
      attribute.string = {text.data(), text.size()};
      hitrace__put_attribute(out, &attribute);
    }
  }
}

const hitrace__encoding *EncodingNamed(const std::string &name) {
  if (name == "zipkin") return &hitrace__zipkin_json;
  return name == "json" ? &hitrace__otlp_json : &hitrace__otlp_protobuf;
}

Napi::Value TakeBatch(const Napi::CallbackInfo &info) {
  if (ReaderOf(info[1]) == nullptr) return {};
  const Napi::Env env = info.Env();
  auto describe = info[5].As<Napi::Function>();
  const hitrace__batch_request request = {
      EncodingNamed(info[2].ToString()),
      info[3].As<Napi::Number>().Uint32Value(),
      info[4].As<Napi::Number>().Uint32Value(),
      Describe,
      &describe,
      info[7].As<Napi::Number>().DoubleValue()};
  hitrace__output body = {};
  const size_t count = hitrace__encode_batch(
      &request, hitrace__sender_queue(info[0].As<Handle>().Data()), &body);
  const Napi::Value buffer = ToBuffer(env, body, info[6]);
  if (env.IsExceptionPending()) return {};
  Napi::Object batch = Napi::Object::New(env);
  batch["buffer"] = buffer;
  batch["size"] = ToNumber(env, body.size);
  batch["spans"] = ToNumber(env, count);
  return batch;
}

Napi::Value Counts(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  const hitrace__send_counts counts =
      hitrace__sender_counts(info[0].As<Handle>().Data());
  Napi::Object result = Napi::Object::New(env);
  result["queued"] = ToNumber(env, counts.queued);
  result["judgedEarly"] = ToNumber(env, counts.judged_early);
  result["orphanEnds"] = ToNumber(env, counts.orphan_ends);
  return result;
}

Napi::Value Save(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  hitrace__output owed = {};
  hitrace__output kept = {};
  hitrace__sender_save(info[0].As<Handle>().Data(), &owed, &kept);
  const Napi::Value buffers[] = {ToBuffer(env, owed), ToBuffer(env, kept)};
  if (env.IsExceptionPending()) return {};
  Napi::Object result = Napi::Object::New(env);
  result["owed"] = buffers[0];
  result["kept"] = buffers[1];
  return result;
}

// Node has no flock(), the one lock that cannot outlive a killed holder. Gives
// false only if another process holds it: some file systems have no locks.
Napi::Value TryLock(const Napi::CallbackInfo &info) {
  const int fd = info[0].As<Napi::Number>().Int32Value();
  return Napi::Boolean::New(
      info.Env(), flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["newSender"] = Napi::Function::New<NewSender>(env);
  exports["surveyChains"] = Napi::Function::New<Survey>(env);
  exports["whyNoChain"] = Napi::Function::New<WhyNone>(env);
  exports["fillQueue"] = Napi::Function::New<Fill>(env);
  exports["takeBatch"] = Napi::Function::New<TakeBatch>(env);
  exports["senderCounts"] = Napi::Function::New<Counts>(env);
  exports["saveSender"] = Napi::Function::New<Save>(env);
  exports["tryLock"] = Napi::Function::New<TryLock>(env);
});

}  // namespace
}  // namespace hitrace
