#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/dims.h"
#include "device/accounting.h"
#include "device/cuda/services.h"
#include "device/device.h"

namespace radeonml::device::cuda {

/// A program, compiled and loaded. Its kernels share it.
class Module {
 public:
  Module(std::shared_ptr<Services> services, std::span<const KernelSource> sources);
  ~Module() { services_->stream.Settle(); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Services& services() const { return *services_; }
  CUfunction Function(size_t position) const;

 private:
  std::shared_ptr<Services> services_;
  Owned<CUmodule> handle_;
};

/// A kernel's parameter as the driver reads it: the whole struct, and so the padding after its last
/// member. Null if it has none.
inline void* Padded(std::vector<std::byte>& parameter) {
  parameter.resize(RoundUp(parameter.size(), kBufferAlignment));
  return parameter.empty() ? nullptr : parameter.data();
}

class CudaKernel final : public Kernel {
 public:
  CudaKernel(std::shared_ptr<const Module> module, size_t position, KernelSource source);

  std::string Disassemble() const override { return services().compiler.Disassemble(source_); }
  KernelStatistics Statistics() const override;

  const Services& services() const { return module_->services(); }
  CUfunction function() const { return function_; }
  int threads() const { return source_.threads; }
  size_t argument_bytes() const { return source_.argument_bytes; }

 private:
  std::shared_ptr<const Module> module_;
  KernelSource source_;
  CUfunction function_;
};

}  // namespace radeonml::device::cuda
