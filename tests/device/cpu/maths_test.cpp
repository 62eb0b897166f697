// The vector routines against the element-wise ones, which are the interpreter's.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include "device/cpu/simd.h"

namespace radeonml::device::cpu {
namespace {

using Form = code::Function::Form;
using Limits = std::numeric_limits<float>;

constexpr size_t kCount = 1 << 15;

/// All pairs of the special values come first.
std::array<std::vector<float>, 2> Operands() {
  std::vector<float> special = {Limits::quiet_NaN()};
  for (const float x : {0.0F,
                        Limits::denorm_min(),
                        Limits::min(),
                        Limits::epsilon(),
                        0.5F,
                        1.0F,
                        1.5F,
                        2.0F,
                        2.5F,
                        3.0F,
                        std::numbers::pi_v<float>,
                        88.7F,
                        89.4F,
                        103.0F,
                        65504.0F,
                        65520.0F,
                        0x1p-24F,
                        0x1p-25F,
                        0x1p23F + 1,
                        0x1p31F,
                        Limits::max(),
                        Limits::infinity()}) {
    special.insert(special.end(), {x, -x});
  }
  std::array<std::vector<float>, 2> operands;
  for (const float a : special) {
    operands[0].insert(operands[0].end(), special.size(), a);
    operands[1].insert(operands[1].end(), special.begin(), special.end());
  }
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  for (std::vector<float>& values : operands) {
    while (values.size() < kCount) {
      const size_t kind = values.size() % 4;
      values.push_back(kind == 0 ? std::bit_cast<float>(static_cast<uint32_t>(random()))
                                 : normal(random) * (kind == 1 ? 100 : 2));
    }
  }
  return operands;
}

template <typename Out, typename In>
std::vector<Out> Apply(Routine routine, const code::Function& function, const std::vector<In>& a,
                       const std::vector<In>& b) {
  REQUIRE(routine != nullptr);
  std::vector<Out> result(a.size());
  routine({&function,
           1,
           std::ssize(a),
           reinterpret_cast<std::byte*>(result.data()),
           0,
           {{{reinterpret_cast<const std::byte*>(a.data())},
             {reinterpret_cast<const std::byte*>(b.data())}}}});
  return result;
}

/// Infinite if only one is NaN or infinite, or if zeros differ in their signs.
double UlpsBetween(float a, float b) {
  if (std::isnan(a) && std::isnan(b)) return 0;
  if (std::isnan(a) || std::isnan(b) || std::isinf(a) != std::isinf(b) ||
      std::signbit(a) != std::signbit(b))
    return Limits::infinity();
  return std::abs(1.0 * std::bit_cast<int32_t>(a) - std::bit_cast<int32_t>(b));
}

TEST_CASE("float functions are as accurate as the manual says, for every kind of operand") {
  const auto [a, b] = Operands();
  for (const auto& [op, most_ulps] : {std::pair{Op::kAdd, 0},
                                      {Op::kDiv, 0},
                                      {Op::kMin, 0},
                                      {Op::kMax, 0},
                                      {Op::kNeg, 0},
                                      {Op::kAbs, 0},
                                      {Op::kFloor, 0},
                                      {Op::kCeil, 0},
                                      {Op::kRound, 0},
                                      {Op::kSqrt, 0},
                                      {Op::kExp, 2},
                                      {Op::kLog, 2},
                                      {Op::kExpm1, 3},
                                      {Op::kLog1p, 3},
                                      {Op::kErf, 3},
                                      {Op::kSin, 3},
                                      {Op::kCos, 3},
                                      {Op::kPow, 1},
                                      {Op::kTanh, 5}}) {
    const code::Function function{Form::kPlain, op, DType::kFloat32, DType::kFloat32};
    const auto actual = Apply<float>(ChooseSimd().find(function), function, a, b);
    const auto expected = Apply<float>(ApplyByElement, function, a, b);
    size_t worst = 0;
    const auto ulps = [&](size_t i) { return UlpsBetween(actual[i], expected[i]); };
    for (size_t i = 0; i < kCount; ++i) worst = ulps(i) > ulps(worst) ? i : worst;
    CHECK_MESSAGE(ulps(worst) <= most_ulps, std::string(Name(op)), " of ", a[worst], " and ",
                  b[worst], " is ", actual[worst]);
  }
}

TEST_CASE("floats become integers as the interpreter has them") {
  const auto [a, b] = Operands();
  const code::Function narrow{Form::kPlain, Op::kCast, DType::kFloat32, DType::kInt32};
  CHECK(Apply<int32_t>(ChooseSimd().find(narrow), narrow, b, b) ==
        Apply<int32_t>(ApplyByElement, narrow, b, b));
  const code::Function wide{Form::kPlain, Op::kCast, DType::kFloat32, DType::kInt64};
  CHECK(Apply<int64_t>(ChooseSimd().find(wide), wide, b, b) ==
        Apply<int64_t>(ApplyByElement, wide, b, b));
}

TEST_CASE("every 16-bit float widens exactly, and floats round to the nearest of them") {
  std::vector<uint16_t> all(1 << 16);
  std::iota(all.begin(), all.end(), 0);
  for (const DType dtype : {DType::kFloat16, DType::kBFloat16}) {
    const auto exact = [&](uint64_t bits) {
      return static_cast<float>(Decode(dtype, bits).AsFloat());
    };
    const code::Function widen{Form::kWiden, Op::kLiteral, dtype, DType::kFloat32};
    const auto wide = Apply<float>(ChooseSimd().find(widen), widen, all, all);
    CHECK(std::ranges::all_of(
        all, [&](uint16_t bits) { return UlpsBetween(wide[bits], exact(bits)) == 0; }));

    std::vector<float> floats = Operands()[1];
    for (const uint16_t bits : all)
      floats.push_back(exact(bits) / 2 + exact(bits + 1U) / 2);  // The ties.
    const code::Function narrow{Form::kNarrow, Op::kLiteral, DType::kFloat32, dtype};
    const auto rounded = Apply<uint16_t>(ChooseSimd().find(narrow), narrow, floats, floats);
    const auto wrong = std::ranges::mismatch(floats, rounded, [&](float x, uint16_t bits) {
      return UlpsBetween(exact(bits), exact(Encode(dtype, Scalar::FromFloat(x)))) == 0;
    });
    CHECK_MESSAGE(wrong.in1 == floats.end(), *wrong.in1, " in ", std::string(Name(dtype)), " is ",
                  exact(*wrong.in2));
  }
}

TEST_CASE("integer operations wrap, and divide and shift by anything") {
  const std::vector<int64_t> special = {0,          1,         -1,        2,   7,         -7,
                                        31,         32,        63,        64,  INT32_MAX, INT32_MIN,
                                        UINT32_MAX, INT64_MAX, INT64_MIN, 1000};
  const auto check = [&]<typename T>(T /*tag*/, DType dtype, std::initializer_list<Op> ops) {
    std::vector<T> a;
    std::vector<T> b;
    for (const int64_t x : special) {
      a.insert(a.end(), special.size(), static_cast<T>(x));
      b.insert(b.end(), special.begin(), special.end());
    }
    for (const Op op : ops) {
      const code::Function function{Form::kPlain, op, dtype,
                                    IsComparison(op) ? DType::kInt32 : dtype};
      CHECK_MESSAGE(Apply<T>(ChooseSimd().find(function), function, a, b) ==
                        Apply<T>(ApplyByElement, function, a, b),
                    std::string(Name(op)), " of ", std::string(Name(dtype)));
    }
  };
  const auto common = {Op::kAdd, Op::kSub,   Op::kMul,  Op::kMin,      Op::kMax,
                       Op::kXor, Op::kEqual, Op::kLess, Op::kLessEqual};
  check(int32_t{}, DType::kInt32, common);
  check(int64_t{}, DType::kInt64, common);
  check(uint32_t{}, DType::kUInt32, common);
  check(uint64_t{}, DType::kUInt64, common);
  check(uint32_t{}, DType::kUInt32, {Op::kShl, Op::kShr});
  check(uint64_t{}, DType::kUInt64, {Op::kShl, Op::kShr});
  check(int64_t{}, DType::kIndex, {Op::kDiv, Op::kRem});
}

}  // namespace
}  // namespace radeonml::device::cpu
