#include <future>
#include <hitrace/hitrace.hpp>

int main() {
  const hitrace::Chain chain("upload");
  const hitrace::Slice slice("upload");
  const auto resize = [](int width) {
    const hitrace::Slice inner("resize");  // has the chain id of "upload"
    return width / 2;
  };
  auto half = std::async(std::launch::async, hitrace::traced(resize), 640);
  return half.get() == 320 ? 0 : 1;
}
