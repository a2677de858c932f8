// The data of `hitrace view`, a piece at a time.
#include "addon/reader/addon.h"

extern "C" {
#include "reader/view/view.h"
}

namespace hitrace {
namespace {

using Job = Napi::External<hitrace__view>;

Napi::Value StartView(const Napi::CallbackInfo &info) {
  auto *view = new hitrace__view;
  hitrace__view_init(view, {info[0].As<Napi::Number>().Uint32Value(),
                            info[1].As<Napi::Number>().Uint32Value()});
  return Job::New(info.Env(), view, [](Napi::Env, hitrace__view *finished) {
    hitrace__view_free(finished);
    delete finished;
  });
}

// Returns whether there is more.
Napi::Value SurveyView(const Napi::CallbackInfo &info) {
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  hitrace__view *view = info[1].As<Job>().Data();
  if (view == nullptr) return {};
  const bool more = hitrace__view_survey_step(view, reader);
  if (view->failed) return ThrowOutOfMemory(info.Env());
  return Napi::Boolean::New(info.Env(), more);
}

Napi::Value Drain(Napi::Env env, hitrace__output *out) {
  const size_t size = out->size;
  out->size = 0;
  return Napi::Buffer<char>::Copy(env, size != 0 ? out->data : "", size);
}

Napi::Value WriteView(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  hitrace__reader *reader = ReaderOf(info[0]);
  if (reader == nullptr) return {};
  hitrace__view *view = info[1].As<Job>().Data();
  if (view == nullptr) return {};
  const bool more = hitrace__view_write_step(view, reader);
  if (view->failed) return ThrowOutOfMemory(env);
  Napi::Object piece = Napi::Object::New(env);
  piece["rows"] = Drain(env, &view->rows);
  piece["texts"] = Drain(env, &view->texts);
  piece["kept"] = ToNumber(env, view->choice.kept.events);
  piece["omitted"] = ToNumber(env, view->choice.omitted);
  piece["more"] = more;
  return piece;
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["startView"] = Napi::Function::New<StartView>(env);
  exports["surveyView"] = Napi::Function::New<SurveyView>(env);
  exports["writeView"] = Napi::Function::New<WriteView>(env);
});

}  // namespace
}  // namespace hitrace
