#pragma once

#include <cstdint>
#include <span>

#include "compile/toolchain.h"

namespace radeonml::compile {

/// glslang, for a Vulkan device. Each kernel is a module of its own.
class SpirvToolchain final : public Toolchain {
 public:
  explicit SpirvToolchain(device::Device& device) : device_(device) {}

  std::vector<executable::Kernel> Compile(std::span<const KernelSource> sources) override;
  std::string Disassemble(const KernelSource& source) override;
  device::KernelStatistics Statistics(const KernelSource& source) override;

 private:
  device::Device& device_;
};

std::vector<uint32_t> CompileToSpirv(const KernelSource& source, const device::Info& device);

}  // namespace radeonml::compile
