#include "device/cuda/kernel.h"

#include <charconv>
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

KernelStatistics CudaKernel::Statistics() const {
  // The assembler's report, which stands before the PTX, gives each figure just before its name.
  const std::string report = Disassemble();
  KernelStatistics statistics;
  for (const std::string name : {"registers", "bytes smem", "bytes stack frame",
                                 "bytes spill stores", "bytes spill loads"}) {
    const size_t end = report.find(" " + name);
    if (end == std::string::npos) continue;
    int figure = 0;
    const char* first = report.data() + (report.find_last_not_of("0123456789", end - 1) + 1);
    if (std::from_chars(first, &report[end], figure).ec == std::errc()) {
      statistics.figures[name] = figure;
    }
  }
  const auto stack = statistics.figures.find("bytes stack frame");
  if (stack != statistics.figures.end()) statistics.spills = stack->second > 0;
  return statistics;
}

}  // namespace radeonml::device::cuda
