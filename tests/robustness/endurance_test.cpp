#include <malloc.h>

#include <cmath>
#include <cstring>

#include "robustness/support.h"

namespace radeonml::testing {
namespace {

size_t HeapBytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST_CASE("10,000 cycles of load, run and release leave memory flat") {
  const ContextHandle context = NewContext();
  const auto cycle = [&](int count) {
    for (int i = 0; i < count; ++i) LoadAndRun(context);
    return HeapBytes();
  };
  const size_t warm = cycle(100);
  const size_t after = cycle(10'000);
  MESSAGE("the heap went from ", warm, " to ", after, " bytes");
  CHECK(after < warm + 160'000);  // Less than the smallest block for each cycle.
  CHECK(LiveBytes(context) == 0);
}

TEST_CASE("the same input gives the same bits on every run, and in every model") {
  const ContextHandle context = NewContext();
  const std::string bytes = SerializeSyntax(R"((float[N] x) => (y)
      <int64 zero = {0}, int64[2] shape = {-1, 50}, float seven = {7}, int64[1] flat = {-1}> {
      scaled = Mul(x, seven)  at = Cast<to = 7>(scaled)
      heaped = ScatterElements<reduction = "add">(x, at, x)  running = CumSum(heaped, zero)
      rows = Reshape(x, shape)  columns = Transpose(rows)  scores = MatMul(rows, columns)
      weights = Softmax(scores)  mixed = MatMul(weights, rows)  all = Reshape(mixed, flat)
      total = ReduceSum(all)  y = Concat<axis = 0>(running, all, total) })");
  Floats x(5000);
  for (size_t i = 0; i < x.size(); ++i) x[i] = std::sin(static_cast<float>(i * i));
  Floats first;
  for (int load = 0; load < 3; ++load) {
    const ModelHandle model = Load(context, bytes);
    Bind(context, model, x);
    for (int run = 0; run < 10; ++run) {
      const Floats y = Infer(model);
      if (first.empty()) first = y;
      REQUIRE(y.size() == 10'001);
      // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point.
      CHECK(std::memcmp(y.data(), first.data(), y.size() * sizeof(float)) == 0);
    }
  }
}

}  // namespace
}  // namespace radeonml::testing
