#include "device/cuda/kernel.h"

#include <utility>

#include "base/error.h"
#include "device/cuda/program.h"
#include "device/disk_cache.h"

namespace radeonml::device::cuda {
namespace {

std::string ImageOf(const Services& services, std::span<const KernelSource> sources) {
  const Compiler& compiler = services.compiler;
  const std::string name = fmt::format("NVRTC {} for {}", compiler.version(), compiler.target());
  return DiskCache::Current().Get(CacheKey(services.info, name, ProgramText(sources)),
                                  [&] { return compiler.Compile(sources); });
}

}  // namespace

Module::Module(std::shared_ptr<Services> services, std::span<const KernelSource> sources)
    : services_(std::move(services)),
      handle_(services_->context.Create("load kernels", &Driver::ModuleUnload,
                                        &Driver::ModuleLoadData,
                                        ImageOf(*services_, sources).c_str())) {}

CUfunction Module::Function(size_t position) const {
  CUfunction function = nullptr;
  services_->context.Call("load a kernel", &Driver::ModuleGetFunction, &function, handle_.get(),
                          KernelName(position).c_str());
  return function;
}

CudaKernel::CudaKernel(std::shared_ptr<const Module> module, size_t position, KernelSource source)
    : module_(std::move(module)),
      source_(std::move(source)),
      function_(module_->Function(position)) {
  Expect(source_.argument_bytes % 4 == 0, "arguments of whole words");
  Expect(source_.threads > 0, "a kernel to state its threads");
  ++module_->services().counters.compilations;
}

}  // namespace radeonml::device::cuda
