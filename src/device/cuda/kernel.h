#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/dims.h"
#include "device/accounting.h"
#include "device/cuda/services.h"
#include "device/device.h"

namespace radeonml::device::cuda {

/// A loaded binary, which its kernels share.
class Module {
 public:
  Module(std::shared_ptr<Services> services, const std::string& image);
  ~Module() { services_->stream.DrainIfOwned(); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  Services& services() const { return *services_; }
  CUmodule get() const { return handle_.get(); }

 private:
  std::shared_ptr<Services> services_;
  Owned<CUmodule> handle_;
};

class CudaKernel final : public Kernel {
 public:
  CudaKernel(std::shared_ptr<const Module> module, const executable::EntryPoint& entry_point);

  const Services& services() const { return module_->services(); }
  CUfunction function() const { return function_; }
  unsigned threads() const { return threads_; }
  unsigned shared_bytes() const { return shared_bytes_; }
  size_t argument_bytes() const { return argument_bytes_; }

 private:
  std::shared_ptr<const Module> module_;
  unsigned threads_;
  unsigned shared_bytes_;
  size_t argument_bytes_;
  CUfunction function_ = nullptr;
};

/// A kernel's one parameter. The driver reads the whole struct, and so the padding at its end.
class Parameter {
 public:
  explicit Parameter(std::vector<std::byte> arguments) : bytes_(std::move(arguments)) {
    bytes_.resize(RoundUp(bytes_.size(), kBufferAlignment));
  }

  void** list() {
    address_ = bytes_.data();
    return bytes_.empty() ? nullptr : &address_;
  }

 private:
  std::vector<std::byte> bytes_;
  void* address_ = nullptr;
};

}  // namespace radeonml::device::cuda
