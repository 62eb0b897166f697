#include "ir/tensor.h"

#include <doctest/doctest.h>

#include "ir/interpreter.h"
#include "ir/printer.h"

namespace radeonml::ir {
namespace {

Tensor Ints(const Dims& values) {
  return Constant(HostTensor::FromInts(DType::kInt64, {std::ssize(values)}, values));
}

TEST_CASE("a symbol passes through arithmetic, and 0 and 1 carry none") {
  const Size size = Size::Symbolic(10);
  CHECK((size * 3 / 4).value() == 7);
  CHECK((size * 3 / 4).symbolic());
  CHECK_FALSE((size * 4 / size).symbolic());
  CHECK_FALSE(Size::Symbolic(1).symbolic());
  CHECK_FALSE(Size::Symbolic(0).symbolic());
}

TEST_CASE("expressions are the same by their structure, and not by a 64-bit hash of it") {
  // Solved so that SplitMix64, chained over the fields of the two nodes, gives one number.
  const Expr one = Literal(DType::kInt64, Scalar{1});
  const Expr colliding = Literal(DType::kUInt64, Scalar{0xD4AB908D3C494C2F});
  CHECK_FALSE(one.Is(colliding));
  CHECK(one.Is(Literal(DType::kInt64, 1)));
}

TEST_CASE("shape arithmetic keeps the symbol of each element apart") {
  const Size height = Size::Symbolic(24);
  const Tensor shape = FromElements(DType::kInt64, {2}, {IndexLiteral(3), height.expr()});
  const Tensor factors = Ints({5, 2});
  const Tensor scaled = Map({2}, [&](const Index& at) { return shape[at] * factors[at]; });
  REQUIRE(scaled->elements);
  CHECK(Size(scaled->elements->at(0)).expr().Is(IndexLiteral(15)));
  CHECK(Size(scaled->elements->at(1)).expr().Is((height * 2).expr()));
}

TEST_CASE("a constant that would grow huge is not folded") {
  const Tensor row = Ints(Dims(100, 7));
  const auto tiled = [&](int64_t rows) {
    return Map({rows, 100}, [&](const Index& at) { return row[{at[1]}]; });
  };
  CHECK(tiled(10)->knowledge == Knowledge::kConstant);
  CHECK(tiled(1'000'000)->knowledge == Knowledge::kSizes);
}

TEST_CASE("a size that overflows is refused") {
  const int64_t huge = int64_t{1} << 40;
  CHECK_THROWS_AS(Input(DType::kFloat32, {huge, huge}), Error);
}

TEST_CASE("a long chain is interpreted and freed without recursion") {
  const Tensor input = Input(DType::kInt64, {});
  Tensor last = input;
  for (int i = 0; i < 100'000; ++i) last = Map({}, [&](const Index& at) { return last[at] + 1; });
  const Bindings given = {{input.serial(), HostTensor::FromInts(DType::kInt64, {}, Dims{5})}};
  CHECK(Interpret({&last, 1}, given).front().ToInts() == Dims{100'005});
}

TEST_CASE("If guards a load, and an unguarded one out of range is caught") {
  const Tensor x = Ints(Dims(40, 1));
  const auto padded = [&](auto choose) {
    return Map({41}, [&](const Index& at) { return choose(at[0] < 40, x[at], 9); });
  };
  CHECK(Interpret(padded(If)).ToInts().back() == 9);
  CHECK_THROWS_WITH(Interpret(padded(Select)), doctest::Contains("inside its tensor"));
}

TEST_CASE("an index from data is clamped, or names its origin") {
  const Tensor table = Ints({10, 20, 30});
  const Tensor picks = Ints({-5, 1, 7});
  const auto gathered = [&](Origin origin) {
    return Map({3}, [&](const Index& at) { return table[{ToIndex(picks[at], 3, origin)}]; });
  };
  CHECK(Interpret(gathered(kNoOrigin)).ToInts() == Dims{10, 20, 30});
  CHECK_THROWS_AS(Interpret(gathered(4)), BadIndexError);
}

TEST_CASE("a fold takes its own number of steps for each element") {
  const Tensor factorials = Map({6}, [](const Index& at) {
    return Fold(Literal(DType::kInt64, 1), at[0], 6,
                [](const Expr& state, const Expr& i) { return state * (i + 1); });
  });
  CHECK(Interpret(factorials).ToInts() == Dims{1, 1, 2, 6, 24, 120});
}

TEST_CASE("float16 keeps float32's precision until a cast") {
  const Expr sum = Literal(DType::kFloat16, 2048) + 1;
  CHECK(sum.Value().AsFloat() == 2049);
  CHECK(Cast(Widen(sum), DType::kFloat16).Value().AsFloat() == 2048);
  CHECK((Literal(DType::kInt8, 127) + 1).Value().AsInt() == -128);
}

TEST_CASE("a definition prints the same whenever it was made") {
  const auto text = [] {
    const Tensor x = Input(DType::kFloat32, {Size::Symbolic(7), 3});
    return Definition(
        Map({3, x.Dim(0)}, [&](const Index& at) { return Max(x[{at[1], at[0]}], 0); }));
  };
  CHECK(text() == "t0[i0, i1] = max(t1[i1, i0], float32(0)) for i0 < 3, i1 < N0");
  CHECK(text() == text());
}

}  // namespace
}  // namespace radeonml::ir
