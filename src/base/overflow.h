// Sums and products that tell whether they wrapped round.
#pragma once

#include <cstdint>

namespace radeonml {

/// Each gives the low 64 bits in `result`, and returns whether those are not all of it.
constexpr bool AddOverflows(int64_t a, int64_t b, int64_t& result) {
  result = static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  return ((a ^ result) & (b ^ result)) < 0;
}

constexpr bool MulOverflows(int64_t a, int64_t b, int64_t& result) {
#ifdef __GNUC__
  return __builtin_mul_overflow(a, b, &result);
#else
  result = static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  return a == -1 ? b == INT64_MIN : a != 0 && result / a != b;
#endif
}

}  // namespace radeonml
