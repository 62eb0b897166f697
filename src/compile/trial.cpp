#include "compile/trial.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace radeonml::compile {
namespace {

/// A prime, so that no stride of a tensor falls in step with it.
constexpr int64_t kPeriod = 65521;
constexpr size_t kFewestRuns = 3;
constexpr size_t kMostRuns = 16;
constexpr double kEnoughSeconds = 0.01;
/// A candidate that is this much slower after two runs will not catch up.
constexpr double kHopeless = 1.5;

/// Of both signs, so that few sums saturate alike. A wide integer may be an index, so it is 0 or 1.
void FillWithNoise(device::Buffer& buffer, DType dtype, uint64_t seed) {
  std::minstd_rand random(seed + 1);
  const double lowest = IsFloat(dtype) ? -1 : dtype == DType::kInt8 ? -128 : 0;
  const double highest = IsByte(dtype) ? lowest + 255 : 1;
  std::vector<double> values(kPeriod);
  for (double& value : values) {
    value = std::uniform_real_distribution(lowest, highest)(random);
    if (!IsFloat(dtype)) value = std::round(value);
  }
  const HostTensor period = HostTensor::FromFloats(dtype, {kPeriod}, values);
  std::vector<std::byte> bytes(buffer.size());
  for (size_t at = 0; at < bytes.size(); at += period.bytes().size()) {
    std::copy_n(period.bytes().begin(), std::min(period.bytes().size(), bytes.size() - at),
                &bytes[at]);
  }
  buffer.Write(0, bytes);
}

/// A result that is saturated, or all NaN, would hide a wrong sum.
bool IsTelling(const HostTensor& result) {
  const std::span<const std::byte> bytes = result.bytes();
  const size_t element = BitWidth(result.dtype()) / 8;
  return bytes.size() > element && !std::equal(bytes.begin() + element, bytes.end(), bytes.begin());
}

/// Tiles add up in other orders, so floats may differ by their rounding.
bool Agree(const HostTensor& expected, const HostTensor& actual, bool has_float16_accumulators) {
  if (std::ranges::equal(expected.bytes(), actual.bytes())) return true;
  const DType dtype = expected.dtype();
  if (!IsFloat(dtype)) return false;
  double largest = 0;
  double worst = 0;
  for (int64_t i = 0, count = expected.count(); i < count; ++i) {
    const double a = expected.At(i).AsFloat();
    const double b = actual.At(i).AsFloat();
    if (std::isfinite(a) && std::isfinite(b)) {
      largest = std::max(largest, std::abs(a));
      worst = std::max(worst, std::abs(a - b));
    } else if (a != b && !(std::isnan(a) && std::isnan(b))) {
      return false;
    }
  }
  const double tolerance = dtype == DType::kBFloat16 || has_float16_accumulators ? 1e-2
                           : dtype == DType::kFloat16                            ? 2e-3
                                                                                 : 1e-4;
  return worst <= tolerance * largest;
}

}  // namespace

Trial::Trial(Compiler& compiler, const Plan& plan, const Step& step)
    : step_(compiler, step.group),
      has_float16_accumulators_(step.kernel->matrix_config &&
                                step.kernel->matrix_config->tuning.has_float16_accumulators) {
  for (uint64_t seed = 0; const codegen::Pointer& pointer : step.kernel->pointers) {
    const ir::Tensor& operand = pointer.tensor;
    if (operand.IsNull() || plan.AddressOf(pointer).space == Space::kConstant ||
        step_.Has(operand.serial())) {
      continue;
    }
    FillWithNoise(step_.AddInput(operand.serial(), ByteSize(operand)), operand.dtype(), ++seed);
  }
  best_ = default_ = step_.Load(*step.kernel);
}

Trial::Verdict Trial::Challenge(const codegen::Kernel& kernel, double share) {
  const StandaloneStep::Program candidate = step_.Load(kernel);
  // In turns, so that both meet the same clocks and the same neighbours.
  std::vector<double> held;
  std::vector<double> own;
  const auto ratio = [&] { return std::ranges::min(own) / std::ranges::min(held); };
  while (own.size() < kFewestRuns ||
         (own.size() < kMostRuns && std::reduce(own.begin(), own.end()) < kEnoughSeconds)) {
    held.push_back(step_.Seconds(best_));
    own.push_back(step_.Seconds(candidate));
    if (own.size() > 1 && ratio() > kHopeless) break;
  }
  if (!(ratio() <= share)) return Verdict::kLoses;  // Also if the clock is too coarse to tell.

  if (!expected_) expected_ = step_.Evaluate(default_);
  if (!IsTelling(*expected_)) return Verdict::kLoses;
  if (!Agree(*expected_, step_.Evaluate(candidate), has_float16_accumulators_))
    return Verdict::kDiffers;
  best_ = candidate;
  return Verdict::kWins;
}

}  // namespace radeonml::compile
