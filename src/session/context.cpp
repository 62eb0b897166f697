#include "session/context.h"

#include <limits>
#include <utility>

#include "base/error.h"
#include "device/guarded.h"

namespace radeonml::session {
namespace {

using codegen::Precision;
using codegen::Schedule;

codegen::Target TargetOf(const device::Info& info, const ContextOptions& options) {
  codegen::Target target{info.capabilities,
                         options.schedule,
                         info.kind == device::Kind::kSoftware,
                         options.precision == Precision::kFloat16,
                         info.backend == device::Backend::kCpu,
                         info.threads};
  target.tf32_operands = options.precision == Precision::kTensorFloat32;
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

}  // namespace

Context::Context(std::shared_ptr<device::Device> device, ContextOptions options,
                 std::shared_ptr<compile::Toolchain> toolchain)
    : options_(std::move(options)),
      device_(options_.has_guards ? Guarded(std::move(device)) : std::move(device)),
      target_(TargetOf(device_->info(), options_)),
      compiler_(runtime_, toolchain ? std::move(toolchain) : compile::ToolchainFor(*device_)) {
  shares_order = device_->info().is_borrowed || options_.queue;
}

uint64_t Context::memory_bytes() const {
  // A card that a driver only poses as has no memory, and can still show its kernels.
  const uint64_t own = device_->info().memory_bytes;
  if (options_.memory_bytes != 0) return options_.memory_bytes;
  return own != 0 ? own : std::numeric_limits<uint64_t>::max();
}

bool Context::PrefersFloat16() const {
  return target_.schedule == Schedule::kMatrix && options_.precision != Precision::kFloat32;
}

}  // namespace radeonml::session
