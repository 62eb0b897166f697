#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <random>
#include <utility>

#include "device/evaluate.h"

namespace radeonml::device::testing {
namespace {

template <typename T>
Operands<T> IntegerOperands() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::min(), Limits::min() + 1, Limits::max() - 1, Limits::max()};
  for (const int x : {0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65}) {
    values.insert(values.end(), {T(x), T(-x)});
  }
  std::mt19937_64 random(3);
  for (int shift = 0; shift < Limits::digits; ++shift) values.push_back(T(random()) >> shift);
  Operands<T> operands;
  operands.AddAllPairs(values);
  return operands;
}

template <typename T>
bool IsMinusOne(T x) {
  return std::cmp_equal(x, -1);
}

template <typename T>
T Negated(T x) {
  return T(0 - static_cast<uint64_t>(x));
}

/// From the highest bit down, unlike the library.
template <typename T>
T Power(T base, T n) {
  if (std::cmp_less(n, 0)) return IsMinusOne(base) ? (n % 2 == 0 ? 1 : base) : T(base == 1);
  if (n == 0) return 1;
  const auto root = static_cast<uint64_t>(Power<T>(base, n / 2));
  return T(root * root * static_cast<uint64_t>(n % 2 == 0 ? 1 : base));
}

TEST_CASE_TEMPLATE("integer arithmetic has an answer for every input", T, int32_t, uint32_t,
                   int64_t, uint64_t) {
  std::vector<Exact<T, T>> cases{
      {"min_$(a, b)", [](T a, T b) { return std::min(a, b); }},
      {"max_$(a, b)", [](T a, T b) { return std::max(a, b); }},
      {"div_$(a, b)", [](T a, T b) { return b == 0          ? b
                                            : IsMinusOne(b) ? Negated(a)
                                                            : a / b; }},
      {"rem_$(a, b)", [](T a, T b) { return b == 0 || IsMinusOne(b) ? 0 : a % b; }},
      {"pow_$(a, b)", Power<T>}};
  if constexpr (std::is_signed_v<T>) {
    cases.push_back({"abs_$(a)", [](T a, T) { return a < 0 ? Negated(a) : a; }});
  } else {
    cases.push_back({"shl_$(a, b)", [](T a, T b) { return b < sizeof(T) * 8 ? a << b : 0; }});
    cases.push_back({"shr_$(a, b)", [](T a, T b) { return b < sizeof(T) * 8 ? a >> b : 0; }});
  }
  CheckExact(cases, IntegerOperands<T>());
}

}  // namespace
}  // namespace radeonml::device::testing
