// Where a thread leaves the note that goes with a message on a MessagePort, so
// that the message itself stays as it was sent.
#include <atomic>
#include <chrono>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "addon/core/addon.h"

namespace hitrace {
namespace {

// A peer without hitrace never takes its notes, so the oldest make room.
constexpr size_t kMaxBytes = size_t{16} << 20;
constexpr size_t kBytesPerEntry = 128;

// The receiving port, and the message's place among those sent to it.
using Key = std::pair<int64_t, int64_t>;

class Notes {
 public:
  void Leave(Key key, std::string text) {
    const std::lock_guard<std::mutex> lock(mutex_);
    Remove(key);
    bytes_ += text.size() + kBytesPerEntry;
    by_key_[key] = by_age_.emplace(by_age_.end(), key, std::move(text));
    while (bytes_ > kMaxBytes) Remove(by_age_.front().first);
  }

  // Empty if there is none.
  std::string Take(Key key) {
    const std::lock_guard<std::mutex> lock(mutex_);
    return Remove(key);
  }

 private:
  using List = std::list<std::pair<Key, std::string>>;

  std::string Remove(Key key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return {};
    std::string text = std::move(found->second->second);
    bytes_ -= text.size() + kBytesPerEntry;
    by_age_.erase(found->second);
    by_key_.erase(found);
    return text;
  }

  std::mutex mutex_;
  List by_age_;
  std::map<Key, List::iterator> by_key_;
  size_t bytes_ = 0;
};

Notes &AllNotes() {
  // Never destroyed: workers can still post while the process exits.
  static auto *notes = new Notes;
  return *notes;
}

Key KeyOf(const Napi::CallbackInfo &info) {
  return {info[0].As<Napi::Number>().Int64Value(),
          info[1].As<Napi::Number>().Int64Value()};
}

// leaveNote(port, place, text)
void LeaveNote(const Napi::CallbackInfo &info) {
  AllNotes().Leave(KeyOf(info), info[2].As<Napi::String>().Utf8Value());
}

// takeNote(port, place)
Napi::Value TakeNote(const Napi::CallbackInfo &info) {
  const std::string text = AllNotes().Take(KeyOf(info));
  if (text.empty()) return {};
  return Napi::String::New(info.Env(), text);
}

// Numbers start from the time, so that another copy of the addon in this
// process does not take our channels for its own.
Napi::Value NewChannelNumber(const Napi::CallbackInfo &info) {
  static std::atomic<int64_t> next{
      std::chrono::steady_clock::now().time_since_epoch().count() %
      (int64_t{1} << 52)};
  return Napi::Number::New(info.Env(), static_cast<double>(++next));
}

const Part part([](Napi::Env env, Napi::Object exports) {
  exports.Set("leaveNote", Napi::Function::New<LeaveNote>(env));
  exports.Set("takeNote", Napi::Function::New<TakeNote>(env));
  exports.Set("newChannelNumber", Napi::Function::New<NewChannelNumber>(env));
});

}  // namespace
}  // namespace hitrace
