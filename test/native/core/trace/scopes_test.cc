// <hitrace/hitrace.hpp>
#include <csetjmp>
#include <cstdarg>
#include <future>
#include <hitrace/hitrace.hpp>
#include <memory>
#include <stdexcept>
#include <thread>

extern "C" {
#include <cmocka.h>
}

namespace {

uint64_t CurrentChain() { return OH_HiTrace_GetId().chainId; }

void ChainsNestAsSpans(void ** /*state*/) {
  {
    const hitrace::Chain outer("outer");
    assert_true(outer.id().valid);
    {
      const hitrace::Chain inner("inner");
      assert_int_equal(CurrentChain(), outer.id().chainId);
      assert_int_not_equal(inner.id().spanId, outer.id().spanId);
      assert_int_equal(OH_HiTrace_GetId().spanId, inner.id().spanId);
    }
    assert_int_equal(CurrentChain(), outer.id().chainId);
    assert_int_equal(OH_HiTrace_GetId().spanId, outer.id().spanId);
  }
  assert_int_equal(CurrentChain(), 0);
}

void ThreadsAndFuturesGetTheChain(void ** /*state*/) {
  const hitrace::Chain chain("chain");
  uint64_t seen = 0;
  const auto note = [](uint64_t &out) { out = CurrentChain(); };
  std::thread(hitrace::traced(note), std::ref(seen)).join();
  assert_int_equal(seen, chain.id().chainId);

  auto future = std::async(std::launch::async, hitrace::traced(CurrentChain));
  assert_int_equal(future.get(), chain.id().chainId);
}

void AnyCallablePassesThrough(void ** /*state*/) {
  auto add = hitrace::traced([sum = std::make_unique<int>(1)](
                                 std::unique_ptr<int> more) mutable -> int & {
    return *sum += *more;
  });
  add(std::make_unique<int>(2)) += 10;
  assert_int_equal(add(std::make_unique<int>(3)), 16);

  const auto size = hitrace::traced(&std::string::size);
  assert_int_equal(size(std::string("four")), 4);

  auto count = hitrace::traced([sum = 0](auto n) mutable { return sum += n; });
  count(2);
  assert_int_equal(count(3), 5);
}

void AnExceptionRestoresTheId(void ** /*state*/) {
  std::function<void()> throw_id;
  uint64_t submitter = 0;
  {
    const hitrace::Chain chain("submitter");
    submitter = CurrentChain();
    throw_id = hitrace::traced([] { throw OH_HiTrace_GetId(); });
  }
  const hitrace::Chain runner("runner");
  uint64_t seen = 0;
  try {
    throw_id();
  } catch (const HiTraceId &id) {
    seen = id.chainId;
  }
  assert_int_equal(seen, submitter);
  assert_int_equal(CurrentChain(), runner.id().chainId);
}

}  // namespace

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(ChainsNestAsSpans),
      cmocka_unit_test(ThreadsAndFuturesGetTheChain),
      cmocka_unit_test(AnyCallablePassesThrough),
      cmocka_unit_test(AnExceptionRestoresTheId),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
