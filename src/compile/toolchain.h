// From kernel text to a device's binaries.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/kernel_source.h"
#include "device/device.h"
#include "executable/binary.h"
#include "ir/tensor.h"

namespace radeonml::compile {

using codegen::KernelSource;

/// It keeps what it compiles in the disk cache. Any thread may use it.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  /// Gives a kernel for each source, and uses all cores.
  virtual std::vector<executable::Kernel> Compile(std::span<const KernelSource> sources) = 0;
  /// Computes a constant, such as packed weights. See `runtime::ConstantSource`.
  virtual HostTensor Fold(const ir::Tensor& constant, std::span<std::byte> room);
  /// The compiled form, as text.
  virtual std::string Disassemble(const KernelSource& source) = 0;
  /// What the last compiler on the way to the card says of a kernel. It compiles it again.
  virtual device::KernelStatistics Statistics(const KernelSource& source) = 0;
};

/// Null for the host. The device must outlive it.
std::shared_ptr<Toolchain> ToolchainFor(device::Device& device);

/// Whether a kernel takes the address of its arguments, since a dispatch cannot carry them.
inline bool NeedsParameterBlock(const KernelSource& source, const device::Info& device) {
  return source.argument_bytes > device.capabilities.argument_bytes;
}

executable::EntryPoint EntryPointOf(const KernelSource& source, std::string name,
                                    const device::Info& device);

}  // namespace radeonml::compile
