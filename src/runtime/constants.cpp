#include "runtime/constants.h"

#include "base/hash.h"
#include "ir/interpreter.h"
#include "ir/printer.h"

namespace radeonml::runtime {
namespace {

/// By serial, for `tensors` and all behind them.
std::unordered_map<uint64_t, uint64_t> Fingerprints(std::span<const ir::Tensor> tensors) {
  std::unordered_map<uint64_t, uint64_t> prints;
  for (const ir::Tensor& tensor : ir::Reachable(tensors, [](const ir::Tensor&) { return false; })) {
    uint64_t print = tensor->constant ? tensor->constant->ContentHash()
                                      : std::hash<std::string>{}(Definition(tensor));
    print = HashCombine(print, static_cast<uint64_t>(tensor.dtype()));
    for (const ir::Size& size : tensor.shape()) print = HashCombine(print, size.value());
    for (const ir::Tensor& operand : tensor->operands) {
      print = HashCombine(print, prints.at(operand.serial()));
    }
    prints[tensor.serial()] = print;
  }
  return prints;
}

}  // namespace

std::vector<std::shared_ptr<device::Buffer>> Constants::Upload(
    std::span<const ir::Tensor> tensors) {
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
  const std::unordered_map<uint64_t, uint64_t> prints = Fingerprints(tensors);
  std::vector<std::shared_ptr<device::Buffer>> buffers;
  for (const ir::Tensor& tensor : tensors) {
    std::weak_ptr<device::Buffer>& cached = buffers_[prints.at(tensor.serial())];
    std::shared_ptr<device::Buffer>& buffer = buffers.emplace_back(cached.lock());
    if (buffer) continue;
    const HostTensor value = ir::Interpret(tensor);
    buffer = device_.Allocate(value.bytes().size());
    buffer->Write(0, value.bytes());
    cached = buffer;
  }
  return buffers;
}

}  // namespace radeonml::runtime
