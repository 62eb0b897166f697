#include "compile/cpu_toolchain.h"

#include <cstring>
#include <utility>

#include "codegen/cpu/generator.h"
#include "device/cpu/cpu_device.h"
#include "device/host_memory.h"
#include "ir/interpreter.h"
#include "ir/traverse.h"

namespace radeonml::compile {
namespace {

/// For fewer, generating a kernel takes longer than interpreting.
constexpr int64_t kFewestElements = 2048;

/// Adds the map to `values`, which has its operands. Without `room`, it allocates.
void Compute(const ir::Tensor& map, ir::Bindings& values, std::span<std::byte> room) {
  const codegen::Kernel kernel = codegen::cpu::Generate(
      {.result = map, .variables = map->variables, .at = map->variables, .value = map->body}, {},
      {});
  const size_t bytes = map.Bytes().value();
  const std::shared_ptr<std::byte> memory = room.empty() ? device::AllocateOnHost(bytes) : nullptr;
  if (memory) room = {memory.get(), bytes};
  values.emplace(map.serial(), HostTensor(map.dtype(), map.shape().dims(), room, memory));

  std::vector<std::byte> arguments(kernel.source.argument_bytes);
  const auto put = [&](size_t offset, uint64_t word) {
    std::memcpy(&arguments[offset], &word, sizeof word);
  };
  for (const auto& [offset, size, value] : kernel.uniforms)
    put(offset, Encode(ComputeType(value.dtype()), value.Value()));
  for (const auto& [offset, tensor] : kernel.pointers)
    put(offset, reinterpret_cast<uintptr_t>(values.at(tensor.serial()).bytes().data()));
  device::cpu::RunAlone(kernel.source.for_cpu, std::move(arguments));
}

}  // namespace

std::vector<executable::Kernel> CpuToolchain::Compile(std::span<const KernelSource> sources) {
  std::vector<executable::Kernel> kernels;
  for (const KernelSource& source : sources) {
    kernels.push_back({std::make_shared<executable::Binary>(executable::Binary{
        .entry_points = {{.argument_bytes = source.argument_bytes}}, .for_cpu = source.for_cpu})});
  }
  return kernels;
}

HostTensor CpuToolchain::Fold(const ir::Tensor& constant, std::span<std::byte> room) {
  const std::vector<ir::Tensor> tensors =
      ir::Reachable({&constant, 1}, [](const ir::Tensor&) { return false; });
  std::unordered_map<uint64_t, int> readers;
  for (const ir::Tensor& tensor : tensors) {
    for (const ir::Tensor& operand : tensor->operands) ++readers[operand.serial()];
  }
  ir::Bindings values;
  for (const ir::Tensor& tensor : tensors) {
    // The interpreter's functions are the more exact, and it names the node of a bad index.
    const auto needs_interpreter = [](const ir::Expr& x) {
      return x.op() >= Op::kExp && x.op() <= Op::kErf;
    };
    if (tensor->IsMap() && tensor.shape().Count() >= kFewestElements && !Raises(tensor->body) &&
        Find(tensor->body, needs_interpreter).empty()) {
      Compute(tensor, values, tensor.serial() == constant.serial() ? room : std::span<std::byte>());
    } else {
      values.emplace(tensor.serial(), ir::Interpret({&tensor, 1}, values).front());
    }
    for (const ir::Tensor& operand : tensor->operands) {
      if (--readers[operand.serial()] == 0) values.erase(operand.serial());
    }
  }
  return values.at(constant.serial());
}

}  // namespace radeonml::compile
