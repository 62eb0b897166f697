#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/arena.h"
#include "session/context.h"

namespace radeonml::session {

/// Finds memory for the outputs of a model's runs, once their shapes are known.
class Outputs {
 public:
  Outputs(device::Device& device, const graph::CheckedModel& model)
      : device_(device), model_(model) {}

  /// Whether an output of the caller's shares its memory with an input, other than by appending.
  static bool OverwriteAnInput(const Signature& signature, std::span<const DeviceTensor> inputs,
                               std::span<const DeviceValue> outputs);

  /// Gives `outputs` the shapes of `results` as `Session::Encode` says, and adds their bindings.
  void Bind(const Signature& signature, std::span<const DeviceValue> results,
            std::span<DeviceValue> outputs, std::vector<runtime::Binding>& bindings,
            runtime::CommandList& list);

 private:
  /// The memory of an output that the session makes. Callers hold `handle`, and runs in the queue
  /// hold `buffer`. So the next run, which follows those, may use it again once no caller does.
  struct Own {
    std::shared_ptr<device::Buffer> buffer;
    std::shared_ptr<device::Buffer> handle;
  };

  runtime::Binding BindOwn(size_t index, DeviceTensor& tensor, bool is_lent);
  void Extend(DeviceTensor& stack, const Dims& dims, int axis, runtime::CommandList& list) const;

  device::Device& device_;
  const graph::CheckedModel& model_;
  std::vector<Own> own_;
};

}  // namespace radeonml::session
