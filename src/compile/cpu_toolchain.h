#pragma once

#include "compile/toolchain.h"

namespace radeonml::compile {

/// The CPU device runs what the generator made, so there is nothing to compile or to cache.
class CpuToolchain final : public Toolchain {
 public:
  std::vector<executable::Kernel> Compile(std::span<const KernelSource> sources) override;
  /// Computes large maps with the device's own kernels, which are many times as fast as the
  /// interpreter.
  HostTensor Fold(const ir::Tensor& constant, std::span<std::byte> room) override;
  std::string Disassemble(const KernelSource& source) override { return source.text; }
  device::KernelStatistics Statistics(const KernelSource& /*source*/) override { return {}; }
};

}  // namespace radeonml::compile
