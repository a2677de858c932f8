// The page of `hitrace view`.
#include <string>

#include "addon/reader/addon.h"

extern "C" {
#include "reader/view/page.h"
}

namespace hitrace {
namespace {

Napi::Value WritePage(const Napi::CallbackInfo &info) {
  const Napi::Env env = info.Env();
  const std::string title = info[2].As<Napi::String>();
  const std::string filter = info[3].As<Napi::String>();
  std::string html;
  hitrace__page_job job{};
  job.title = {title.data(), title.size()};
  job.filter = {filter.data(), filter.size()};
  job.survey = ReaderOf(info[0]);
  job.reader = ReaderOf(info[1]);
  if (job.survey == nullptr || job.reader == nullptr) return {};
  job.context = &html;
  job.step = [](void *context, const hitrace__reader *, hitrace__output *out) {
    static_cast<std::string *>(context)->append(out->data, out->size);
    return true;
  };
  hitrace__output omission{};
  const int error = hitrace__write_page(&job, &omission);
  Napi::Object page = Napi::Object::New(env);
  page["html"] = Napi::Buffer<char>::Copy(env, html.data(), html.size());
  page["omission"] = std::string(omission.data, omission.data + omission.size);
  free(omission.data);
  return error == 0 ? page : ThrowOutOfMemory(env);
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports["writePage"] = Napi::Function::New<WritePage>(env);
});

}  // namespace
}  // namespace hitrace
