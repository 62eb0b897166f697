#include "ir/polynomial.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "ir/bounds.h"
#include "ir/guards.h"
#include "ir/interpreter.h"
#include "ir/printer.h"

namespace radeonml::ir {
namespace {

int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// An index, and the same arithmetic on plain numbers.
struct Twin {
  Expr expr;
  std::function<int64_t(const Dims&)> value;
};

class RandomIndices {
 public:
  explicit RandomIndices(unsigned seed) : random_(seed) {
    for (int i = 0; i < 3; ++i) {
      shape_.push_back(Pick(2) == 0 ? Size(2 + Pick(7)) : Size::Symbolic(2 + Pick(7)));
    }
  }

  const Shape& shape() const { return shape_; }

  Twin Make(const Index& at, int depth) {
    if (depth == 0) {
      const int axis = Pick(3);
      return {at[axis], [axis](const Dims& position) { return position[axis]; }};
    }
    const Twin a = Make(at, depth - 1);
    const Twin b = Make(at, Pick(depth));
    const Size k = Pick(2) == 0 ? Size(1 + Pick(8)) : shape_[Pick(3)] * (1 + Pick(2)) + Pick(2);
    const auto twin = [&](const Expr& expr, auto function) {
      return Twin{
          expr, [=, n = k.value()](const Dims& p) { return function(a.value(p), b.value(p), n); }};
    };
    using I = int64_t;
    switch (Pick(9)) {
      case 0: return twin(a.expr * k + b.expr, [](I x, I y, I n) { return x * n + y; });
      case 1: return twin(a.expr - b.expr - k, [](I x, I y, I n) { return x - y - n; });
      case 2: return twin(a.expr / k, [](I x, I, I n) { return FloorDiv(x, n); });
      case 3: return twin(a.expr % k, [](I x, I, I n) { return x - FloorDiv(x, n) * n; });
      case 4: return twin(Min(a.expr, k), [](I x, I, I n) { return std::min(x, n); });
      case 5: return twin(Max(a.expr, b.expr), [](I x, I y, I) { return std::max(x, y); });
      case 6:
        return twin(Select(a.expr < k, b.expr, -1), [](I x, I y, I n) { return x < n ? y : -1; });
      case 7:
        return twin(Select(a.expr == b.expr, k, 0), [](I x, I y, I n) { return x == y ? n : 0; });
      default:
        return twin(Recombined(a.expr / k * k + a.expr % k + b.expr),
                    [](I x, I y, I) { return x + y; });
    }
  }

 private:
  int Pick(int count) { return static_cast<int>(random_() % count); }

  std::mt19937 random_;
  Shape shape_;
};

TEST_CASE("simplifying never changes the value of an index") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RandomIndices indices(seed);
    Twin twin;
    const Tensor map =
        Map(indices.shape(), [&](const Index& at) { return (twin = indices.Make(at, 4)).expr; });
    const Dims dims = indices.shape().dims();
    Dims expected;
    for (int64_t i = 0; i < ElementCount(dims); ++i) {
      expected.push_back(twin.value({i / dims[2] / dims[1], i / dims[2] % dims[1], i % dims[2]}));
    }
    INFO("seed ", seed, ": ", Printer().Text(twin.expr));
    REQUIRE(Interpret(map).ToInts() == expected);
    REQUIRE(twin.expr->actual.low <= static_cast<double>(std::ranges::min(expected)));
    REQUIRE(twin.expr->actual.high >= static_cast<double>(std::ranges::max(expected)));
    Bounds bounds;
    REQUIRE(Holds(bounds.Lower(twin.expr) <= std::ranges::min(expected)));
    REQUIRE(Holds(bounds.Upper(twin.expr) >= std::ranges::max(expected)));
  }
}

TEST_CASE("flattening and unflattening cancel, whether or not the sizes are symbolic") {
  const Size width = Size::Symbolic(9);
  for (const Shape& shape :
       {Shape{3, 5, 7}, Shape{Size::Symbolic(3), 8, width}, Shape{4, width / 2, width + 1}}) {
    const Expr position = Variable(shape.Count());
    CHECK(Flatten(Unflatten(position, shape), shape).Is(position));
    const Index at = Variables(shape);
    CHECK(Unflatten(Flatten(at, shape), shape).back().Is(at.back()));
  }
}

TEST_CASE("four neighbours stay neighbours through a division") {
  const Expr quad = Variable(100);
  CHECK(((quad * 4 + 3) / 32).Is(quad / 8));
  CHECK(((quad * 4 + 3) % 32).Is(quad % 8 * 4 + 3));
  CHECK((quad * 4 + 3 < 64).Is(quad * 4 < 64));
}

TEST_CASE("a bound is dropped only if it holds for every symbolic size") {
  const Size height = Size::Symbolic(16);
  const Expr y = Variable(height);
  CHECK((y < height).Is(Bool(true)));
  CHECK((y * 2 + 1 < height * 2).Is(Bool(true)));
  CHECK_FALSE((y < 16).IsLiteral());
  CHECK_FALSE((y < Size::Symbolic(16)).IsLiteral());
}

}  // namespace
}  // namespace radeonml::ir
