#include "compile/nvrtc.h"

#include <fmt/format.h>

#include <charconv>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "base/parallel.h"
#include "compile/cuda_program.h"
#include "device/cuda/api.h"
#include "device/disk_cache.h"

namespace radeonml::compile {
namespace {

using device::cuda::Nvrtc;

/// The text of each kernel that the compiler's log mentions.
std::string Culprits(const std::string& log, std::span<const KernelSource> sources) {
  std::string texts;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string name = KernelName(i);
    if (log.find(name + '(') == std::string::npos && log.find(name + '\'') == std::string::npos) {
      continue;
    }
    texts += fmt::format("\n{}:\n{}", name, sources[i].text);
  }
  return texts;
}

/// A program that has compiled.
class Program {
 public:
  Program(const device::Info& card, std::span<const KernelSource> sources,
          std::vector<const char*> options)
      : nvrtc_(*card.format.nvrtc),
        handle_(nullptr, [&nvrtc = nvrtc_](nvrtcProgram p) { nvrtc.DestroyProgram(&p); }) {
    const Nvrtc& nvrtc = nvrtc_;
    nvrtcProgram handle = nullptr;
    nvrtc.Check(nvrtc.CreateProgram(&handle, ProgramText(sources, card).c_str(), "prelude", 0,
                                    nullptr, nullptr),
                "create a program");
    handle_.reset(handle);

    // The defaults keep denormals, and round divisions and square roots correctly. Left to
    // itself, NVRTC lifts the stack limit of the whole process while it works.
    const std::string architecture = "--gpu-architecture=" + card.format.architecture;
    options.insert(options.end(),
                   {architecture.c_str(), "-default-device", "--fmad=false", "--std=c++17",
                    "--disable-warnings", "--modify-stack-limit=false"});
    // From 12.9 NVRTC keeps its output in the driver's cache. We have a cache of our own, which the
    // application controls, and on a hit in NVRTC's the assembler would report nothing.
    if (nvrtc.version >= 12090) options.push_back("--no-cache");
    const nvrtcResult result =
        nvrtc.CompileProgram(handle, static_cast<int>(options.size()), options.data());
    if (result == NVRTC_SUCCESS) return;
    const std::string log = Log();
    nvrtc.Check(result, "compile a kernel", log + Culprits(log, sources));
  }

  std::string Cubin() const { return Read(nvrtc_.GetCUBINSize, nvrtc_.GetCUBIN); }
  std::string Ptx() const { return Text(Read(nvrtc_.GetPTXSize, nvrtc_.GetPTX)); }
  std::string Log() const { return Text(Read(nvrtc_.GetProgramLogSize, nvrtc_.GetProgramLog)); }

 private:
  /// NVRTC counts the zero that ends a text.
  static std::string Text(const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); }

  std::string Read(decltype(Nvrtc::GetPTXSize) get_size, decltype(Nvrtc::GetPTX) get) const {
    size_t size = 0;
    nvrtc_.Check(get_size(handle_.get(), &size), "give its output");
    std::string bytes(size, '\0');
    nvrtc_.Check(get(handle_.get(), bytes.data()), "give its output");
    return bytes;
  }

  const Nvrtc& nvrtc_;
  std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, std::function<void(nvrtcProgram)>> handle_;
};

}  // namespace

std::shared_ptr<const executable::Binary> NvrtcToolchain::CompileProgram(
    std::span<const KernelSource> sources) const {
  const std::string& target = card_.format.architecture;
  const std::string tool = fmt::format("NVRTC {} for {}", card_.format.nvrtc->version, target);
  auto binary = std::make_shared<executable::Binary>();
  binary->image =
      device::DiskCache::Current().Get(CacheKey(card_, tool, ProgramText(sources, card_)), [&] {
        const Program program(card_, sources, {});
        return target.starts_with("sm") ? program.Cubin() : program.Ptx();
      });
  for (size_t i = 0; i < sources.size(); ++i) {
    binary->entry_points.push_back(EntryPointOf(sources[i], KernelName(i), card_));
  }
  return binary;
}

std::vector<executable::Kernel> NvrtcToolchain::Compile(std::span<const KernelSource> sources) {
  const auto programs = DealIntoPrograms(sources, std::thread::hardware_concurrency());
  std::vector<std::shared_future<std::shared_ptr<const executable::Binary>>> binaries;
  binaries.reserve(programs.size());
  for (const std::vector<KernelSource>& program : programs) {
    binaries.emplace_back(AsyncOnLargeStack([&] { return CompileProgram(program); }));
  }
  std::vector<executable::Kernel> kernels(sources.size());
  for (size_t i = 0; i < sources.size(); ++i) {
    kernels[i] = {binaries[i % programs.size()].get(), i / programs.size()};
  }
  return kernels;
}

std::string NvrtcToolchain::Disassemble(const KernelSource& source) {
  const Program program(card_, {&source, 1}, {"--ptxas-options=-v"});
  return program.Log() + program.Ptx();
}

device::KernelStatistics NvrtcToolchain::Statistics(const KernelSource& source) {
  // The assembler's report, which stands before the PTX, gives each figure just before its name.
  const std::string report = Disassemble(source);
  device::KernelStatistics statistics;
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

}  // namespace radeonml::compile
