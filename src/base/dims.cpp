#include "base/dims.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/overflow.h"

namespace radeonml {

int64_t CheckedAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (AddOverflows(a, b, sum)) {
    Fail(Status::kOutOfMemory, "a size of {} + {} does not fit in 63 bits", a, b);
  }
  return sum;
}

int64_t CheckedMul(int64_t a, int64_t b) {
  int64_t product = 0;
  if (MulOverflows(a, b, product)) {
    Fail(Status::kOutOfMemory, "a size of {} x {} does not fit in 63 bits", a, b);
  }
  return product;
}

int64_t ElementCount(std::span<const int64_t> dims) {
  if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; })) {
    Fail(Status::kBadParameter, "the shape [{}] has a negative dimension", fmt::join(dims, ", "));
  }
  if (std::ranges::count(dims, 0) > 0) return 0;
  int64_t count = 1;
  for (const int64_t dim : dims) count = CheckedMul(count, dim);
  return count;
}

size_t ByteSize(DType dtype, std::span<const int64_t> dims) {
  return static_cast<size_t>(CheckedAdd(CheckedMul(ElementCount(dims), BitWidth(dtype)), 7) / 8);
}

std::string Describe(DType dtype, std::span<const int64_t> dims) {
  return fmt::format("{}[{}]", dtype, fmt::join(dims, ", "));
}

}  // namespace radeonml
