#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "runtime/context.h"
#include "runtime/executor.h"
#include "runtime/layout_hint.h"

namespace radeonml::runtime {

/// What the host does with a tensor, which decides the copies that it needs.
enum class Access : uint8_t { kRead, kWrite, kReadWrite, kNone };

/// A tensor that a caller holds. One thread at a time maps it.
class Tensor {
 public:
  /// Allocates one, with unspecified contents.
  Tensor(std::shared_ptr<Context> context, DType dtype, Dims dims, Access access,
         std::optional<AxisNames> axes);
  /// Shares the result of a run.
  Tensor(std::shared_ptr<Context> context, DeviceTensor data, std::optional<AxisNames> axes);

  const Context& context() const { return *context_; }
  const DeviceTensor& data() const { return data_; }
  /// The layout that the caller or the model gave it, if any.
  std::optional<AxisNames> axes() const { return axes_; }

  /// The view stays valid after `Unmap`, for as long as the tensor.
  std::span<std::byte> Map();
  void Unmap();

 private:
  std::shared_ptr<Context> context_;
  DeviceTensor data_;
  Access access_ = Access::kReadWrite;
  std::optional<AxisNames> axes_;
  bool mapped_ = false;
};

}  // namespace radeonml::runtime
