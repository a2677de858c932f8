// Scoped slices and chains, and callables that carry the id, for C++17.
//
// A scoped object must be destroyed on the thread that made it, so do not keep
// one across a coroutine's suspension.
#ifndef HITRACE_HITRACE_HPP
#define HITRACE_HITRACE_HPP

#include <hitrace/task.h>

#include <functional>
#include <type_traits>
#include <utility>

namespace hitrace {

// A sync slice that lasts until the end of the scope.
class Slice {
 public:
  [[nodiscard]] explicit Slice(
      const char *name, HiTrace_Output_Level level = HITRACE_LEVEL_COMMERCIAL,
      const char *custom_args = nullptr) noexcept
      : level_(level), is_recorded_(OH_HiTrace_IsTraceEnabled()) {
    if (is_recorded_) OH_HiTrace_StartTraceEx(level, name, custom_args);
  }
  ~Slice() {
    if (is_recorded_) OH_HiTrace_FinishTraceEx(level_);
  }
  Slice(const Slice &) = delete;
  Slice &operator=(const Slice &) = delete;

 private:
  HiTrace_Output_Level level_;
  bool is_recorded_;
};

namespace detail {

class Restorer {
 public:
  explicit Restorer(const hitrace_context &former) noexcept : former_(former) {}
  ~Restorer() { hitrace_context_restore(&former_); }
  Restorer(const Restorer &) = delete;
  Restorer &operator=(const Restorer &) = delete;

 private:
  hitrace_context former_;
};

template <typename Function>
class Traced {
 public:
  explicit Traced(Function function)
      : function_(std::move(function)), handover_(hitrace_handover_submit()) {}

  template <typename... Arguments>
  std::invoke_result_t<Function &, Arguments...> operator()(
      Arguments &&...arguments) const {
    const Restorer restorer(hitrace_handover_accept(&handover_));
    return std::invoke(function_, std::forward<Arguments>(arguments)...);
  }

 private:
  // As in std::function, a const call can reach a mutable lambda.
  mutable Function function_;
  hitrace_handover handover_;
};

}  // namespace detail

// A new chain until the end of the scope, or a child span if the thread is in a
// chain already. The former id then comes back.
class Chain {
 public:
  [[nodiscard]] explicit Chain(const char *name,
                               int flags = HITRACE_FLAG_INCLUDE_ASYNC |
                                           HITRACE_FLAG_NO_BE_INFO) noexcept
      : restorer_(hitrace_context_save()),
        id_(OH_HiTrace_BeginChain(name, flags)),
        has_begun_(id_.valid) {
    if (has_begun_) return;
    id_ = OH_HiTrace_CreateSpan();
    OH_HiTrace_SetId(&id_);
  }
  ~Chain() {
    if (has_begun_ && OH_HiTrace_GetId().chainId == id_.chainId) {
      OH_HiTrace_EndChain();
    }
  }

  const HiTraceId &id() const noexcept { return id_; }

 private:
  detail::Restorer restorer_;
  HiTraceId id_;
  bool has_begun_;
};

// Ties a callable to a child span of the current one, for std::thread,
// std::async or any executor. Arguments, results and exceptions pass through,
// and each call ends by restoring its thread's former id.
template <typename Function>
[[nodiscard]] auto traced(Function &&function) {
  return detail::Traced<std::decay_t<Function>>(
      std::forward<Function>(function));
}

}  // namespace hitrace

#endif
