#include "runtime/context.h"

#include <set>

#include "base/error.h"
#include "base/log.h"
#include "runtime/runner.h"

namespace radeonml::runtime {
namespace {

using codegen::Schedule;

codegen::Target TargetOf(const device::Info& info, const ContextOptions& options) {
  codegen::Target target{info.capabilities, options.schedule, info.kind == device::Kind::kSoftware,
                         options.float16_operands};
  if (options.without_float64) target.capabilities.float64 = false;
  if (options.schedule == Schedule::kMatrix && !info.capabilities.matrix) {
    Fail(Status::kBadParameter, "{} has no matrix units", info.name);
  }
  if (options.schedule == Schedule::kAuto) {
    target.schedule = target.is_software         ? Schedule::kLanes
                      : info.capabilities.matrix ? Schedule::kMatrix
                                                 : Schedule::kTiled;
  }
  return target;
}

/// A product whose sizes fit no tile, and which is deeper than any pipeline. Its left side can be
/// copied in packs, and its right side cannot. The operands are small whole numbers, so the sums
/// are exact in any order, even in float16.
bool MultipliesRightly(Context& context) {
  constexpr int64_t kRows = 203;
  constexpr int64_t kColumns = 83;
  constexpr int64_t kDepth = 200;
  const auto elements = [](int64_t count) {
    std::vector<int64_t> values(count);
    for (int64_t i = 0; int64_t& value : values) value = (++i * 7919 % 1009) % 7 - 3;
    return values;
  };
  const std::vector<int64_t> left = elements(kRows * kDepth);
  const std::vector<int64_t> right = elements(kDepth * kColumns);
  std::vector<double> expected(kRows * kColumns);
  for (int64_t i = 0; i < kRows * kColumns; ++i) {
    for (int64_t k = 0; k < kDepth; ++k) {
      expected[i] +=
          static_cast<double>(left[i / kColumns * kDepth + k] * right[k * kColumns + i % kColumns]);
    }
  }

  const ir::Size height = ir::Size::Marked(kRows);  // So that it gets the tiles of an image.
  const ir::Tensor a = ir::Input(DType::kFloat16, {height, kDepth});
  const ir::Tensor b = ir::Input(DType::kFloat16, {kDepth, kColumns});
  const ir::Tensor product = ir::Map({height, kColumns}, [&](const ir::Index& at) {
    return ir::Dot(
        {kDepth}, [&](const ir::Index& k) { return a[{at[0], k[0]}]; },
        [&](const ir::Index& k) { return b[{k[0], at[1]}]; });
  });
  const ir::Bindings values = {
      {a.serial(), HostTensor::FromInts(a.dtype(), a.shape().dims(), left)},
      {b.serial(), HostTensor::FromInts(b.dtype(), b.shape().dims(), right)}};
  try {
    return Evaluate(context, context.target(), {&product, 1}, values).front().ToFloats() ==
           expected;
  } catch (const Error& error) {
    if (error.status() != Status::kInternal) throw;
    Log(error.what());  // The driver could not compile it.
    return false;
  }
}

}  // namespace

Context::Context(std::shared_ptr<device::Device> device, ContextOptions options)
    : device_(std::move(device)), target_(TargetOf(device_->info(), options)) {}

std::vector<std::shared_ptr<device::Kernel>> Context::Compile(
    std::span<const device::KernelSource> sources) {
  const std::scoped_lock lock(kernels_mutex_);
  std::vector<device::KernelSource> missing;
  std::set<std::string_view> listed;
  for (const device::KernelSource& source : sources) {
    if (!kernels_.contains(source.text) && listed.insert(source.text).second) {
      missing.push_back(source);
    }
  }
  if (!missing.empty()) {
    for (size_t i = 0; std::shared_ptr<device::Kernel>& kernel : device_->Compile(missing)) {
      kernels_.emplace(std::move(missing[i++].text), std::move(kernel));
    }
  }
  std::vector<std::shared_ptr<device::Kernel>> kernels;
  for (const device::KernelSource& source : sources) kernels.push_back(kernels_.at(source.text));
  return kernels;
}

bool Context::MatrixUnitsAreSound() {
  std::call_once(matrix_units_tried_, [this] {
    matrix_units_sound_ = MultipliesRightly(*this);
    if (matrix_units_sound_) return;
    Log(fmt::format("the matrix units of {} ({}) failed their check, and will not be used",
                    device_->info().name, device_->info().driver));
  });
  return matrix_units_sound_;
}

}  // namespace radeonml::runtime
