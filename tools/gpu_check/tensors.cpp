#include "gpu_check/tensors.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/host_tensor.h"
#include "cli/npy.h"

namespace radeonml::gpu_check {

void AppendSeeded(uint64_t first, const Dims& shape, float scale, std::vector<float>& values) {
  const uint64_t count = ElementCount(shape);
  for (uint64_t position = first + 1; position <= first + count; ++position) {
    uint64_t z = position * 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
    values.push_back((static_cast<float>(z >> 40U) * 0x1p-23F - 1) * scale);
  }
}

double Distance(const std::filesystem::path& actual_file,
                const std::filesystem::path& expected_file) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  const HostTensor actual = cli::ReadNpyFile(actual_file);
  const HostTensor expected = cli::ReadNpyFile(expected_file);
  if (actual.dims() != expected.dims()) return kFar;
  double difference = 0;
  double largest = std::numeric_limits<double>::min();
  for (int64_t i = 0, count = expected.count(); i < count; ++i) {
    const double right = expected.At(i).AsFloat();
    const double off = std::abs(actual.At(i).AsFloat() - right);
    if (!std::isfinite(off)) return kFar;
    difference = std::max(difference, off);
    largest = std::max(largest, std::abs(right));
  }
  return difference / largest;
}

}  // namespace radeonml::gpu_check
