// Lets any thread wake a JS thread, without keeping that thread alive.
#ifndef HITRACE_ADDON_WAKER_H
#define HITRACE_ADDON_WAKER_H

#include <napi.h>

#include <memory>

namespace hitrace {

// A `Target` of the core, whose `wake` calls a JS function. It lasts as long as
// its thread.
template <typename Target>
class Waker : public Target {
 public:
  // The core must not call `wake` once `Detach` has returned. Gives null if the
  // thread is stopping.
  template <void (*Detach)(Target *)>
  static Target *Create(Napi::Value on_wake, const char *name) {
    const Napi::Env env = on_wake.Env();
    auto waker = std::make_unique<Waker>();
    waker->wake = Wake;
    // Not Napi::ThreadSafeFunction, which aborts if a call meets a stopping
    // worker.
    if (napi_create_threadsafe_function(
            env, on_wake, nullptr, Napi::String::New(env, name), 0, 1, nullptr,
            nullptr, nullptr, nullptr, &waker->function_) != napi_ok) {
      return nullptr;
    }
    napi_unref_threadsafe_function(env, waker->function_);
    // Hooks run newest first, so this comes before the function's own.
    napi_add_env_cleanup_hook(env, Destroy<Detach>, waker.get());
    return waker.release();
  }

 private:
  static void Wake(Target *target) {
    napi_call_threadsafe_function(static_cast<Waker *>(target)->function_,
                                  nullptr, napi_tsfn_nonblocking);
  }

  template <void (*Detach)(Target *)>
  static void Destroy(void *data) {
    const std::unique_ptr<Waker> waker(static_cast<Waker *>(data));
    Detach(waker.get());
  }

  napi_threadsafe_function function_;
};

}  // namespace hitrace

#endif
