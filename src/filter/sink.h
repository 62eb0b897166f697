#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "runtime/executor.h"

namespace radeonml::filter {

/// Where a frame's work goes: into a script or, without one, to the device, which is waited for.
struct Sink {
  runtime::Script* script = nullptr;

  void Write(const std::shared_ptr<device::Buffer>& buffer,
             std::span<const std::byte> bytes) const {
    script != nullptr ? script->Write(buffer, bytes) : buffer->Write(0, bytes);
  }

  void Run(runtime::Executor& executor, const runtime::Signature& signature,
           std::span<const runtime::DeviceTensor> inputs, runtime::DeviceValue output) const {
    script != nullptr ? executor.Append(signature, inputs, {&output, 1}, *script)
                      : executor.Run(signature, inputs, {&output, 1});
  }
};

}  // namespace radeonml::filter
