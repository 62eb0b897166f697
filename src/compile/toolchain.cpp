#include "compile/toolchain.h"

#include <utility>

#include "base/error.h"
#include "compile/cpu_toolchain.h"
#include "compile/nvrtc.h"
#include "compile/spirv.h"
#include "ir/interpreter.h"

namespace radeonml::compile {

HostTensor Toolchain::Fold(const ir::Tensor& constant, std::span<std::byte> /*room*/) {
  return ir::Interpret(constant);
}

std::shared_ptr<Toolchain> ToolchainFor(device::Device& device) {
  switch (device.info().backend) {
    case device::Backend::kVulkan: return std::make_shared<SpirvToolchain>(device);
    case device::Backend::kCuda: return std::make_shared<NvrtcToolchain>(device.info());
    case device::Backend::kCpu: return std::make_shared<CpuToolchain>();
    default: return nullptr;
  }
}

executable::EntryPoint EntryPointOf(const KernelSource& source, std::string name,
                                    const device::Info& device) {
  Expect(source.argument_bytes % 4 == 0, "arguments of whole words");
  return {std::move(name),
          NeedsParameterBlock(source, device) ? sizeof(uint64_t) : source.argument_bytes,
          source.threads, source.needs_full_subgroups, source.dynamic_shared_bytes};
}

}  // namespace radeonml::compile
