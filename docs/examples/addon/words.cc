// countWords(text, callback) counts on Node's thread pool.
#include <hitrace/napi.h>
#include <napi.h>

#include <hitrace/hitrace.hpp>
#include <sstream>

class CountWords : public Napi::AsyncWorker {
 public:
  CountWords(const std::string &text, const Napi::Function &callback)
      : AsyncWorker(callback, "countWords"), text_(text) {}

  void Execute() override {
    const hitrace::Slice slice("split");  // has the caller's chain id
    for (std::string word; text_ >> word;) count_++;
  }

  void OnOK() override { Callback().Call({Napi::Number::New(Env(), count_)}); }

 private:
  std::istringstream text_;
  uint32_t count_ = 0;
};

void Start(const Napi::CallbackInfo &info) {
  const std::string text = info[0].ToString();
  (new CountWords(text, info[1].As<Napi::Function>()))->Queue();
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports.Set("countWords", Napi::Function::New(env, Start));
  return exports;
}

NODE_API_MODULE(words, Init)
