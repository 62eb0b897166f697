#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/fork.h"
#include "codegen/precision.h"
#include "codegen/schedule.h"
#include "codegen/target.h"
#include "compile/compiler.h"
#include "compile/signature.h"
#include "device/device.h"
#include "runtime/device_value.h"
#include "runtime/runtime.h"

namespace radeonml::device::opencl {
class Queue;
}

namespace radeonml::session {

using compile::Signature;
using runtime::DeviceTensor;
using runtime::DeviceValue;

struct ContextOptions {
  /// Forcing `kMatrix` on a device without matrix units throws `kBadParameter`.
  codegen::Schedule schedule = codegen::Schedule::kAuto;
  codegen::Precision precision = codegen::Precision::kDefault;
  /// Puts guard bytes round every tensor: see device/guarded.h.
  bool has_guards = false;
  /// Plans as for a device with this much memory, unless it is 0.
  uint64_t memory_bytes = 0;
  /// The caller's OpenCL queue, if its tensors are shared with one.
  std::shared_ptr<const device::opencl::Queue> queue;
};

/// A device, with its compiler and its runtime. Any thread may use it.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// Without a toolchain, it takes the one for the device's back end.
  explicit Context(std::shared_ptr<device::Device> device, ContextOptions options = {},
                   std::shared_ptr<compile::Toolchain> toolchain = nullptr);

  device::Device& device() const { return *device_; }
  const codegen::Target& target() const { return target_; }
  /// Whether a network that is known to bear it should take float16 operands.
  bool PrefersFloat16() const;
  bool DemandsFloat32() const { return options_.precision == codegen::Precision::kFloat32; }
  compile::Compiler& compiler() { return compiler_; }
  runtime::Runtime& runtime() { return runtime_; }
  const runtime::Runtime& runtime() const { return runtime_; }
  runtime::PendingRuns& pending() { return runtime_.pending(); }
  bool has_guards() const { return options_.has_guards; }
  uint64_t memory_bytes() const;
  const std::shared_ptr<const device::opencl::Queue>& queue() const { return options_.queue; }
  /// Whether a run can go on by itself. The host has no queue, and OpenCL's tensors need copies.
  bool CanQueue() const { return runtime_.has_kernels() && !queue(); }

  /// How many have been made for it.
  std::atomic<uint64_t> plans = 0;
  /// Whether the application orders its own work by what our queue holds.
  std::atomic<bool> shares_order = false;

 private:
  ForkHazard fork_hazard_;
  ContextOptions options_;
  std::shared_ptr<device::Device> device_;
  codegen::Target target_;
  runtime::Runtime runtime_{*device_, [this] { return compiler_.CompileSetWords(); }};
  compile::Compiler compiler_;
};

}  // namespace radeonml::session
