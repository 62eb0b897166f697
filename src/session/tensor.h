#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/axis_names.h"
#include "runtime/device_value.h"
#include "session/context.h"

namespace radeonml::session {

/// What the host does with a tensor, which decides the copies that it needs.
enum class Access : uint8_t { kRead, kWrite, kReadWrite, kNone };

/// What a caller holds: a tensor, or tensors in a structure. One thread at a time maps it. A call
/// that is for another kind of value throws `kBadParameter`.
class Tensor {
 public:
  /// Allocates one, with unspecified contents.
  Tensor(std::shared_ptr<Context> context, DType dtype, Dims dims, Access access,
         std::optional<AxisNames> axes);
  /// Shares the elements of `value`.
  Tensor(std::shared_ptr<Context> context, DeviceValue value,
         std::optional<AxisNames> axes = std::nullopt, Access access = Access::kReadWrite);

  Context& context() const { return *context_; }
  const DeviceValue& value() const { return value_; }
  Nesting kind() const { return IsRowsOfMaps(value_) ? Nesting::kSequence : value_.kind(); }
  /// The layout that the caller or the model gave it, if any.
  std::optional<AxisNames> axes() const { return axes_; }

  /// Follows every run that was submitted. The view stays valid after `Unmap`, for as long as the
  /// tensor.
  std::span<std::byte> Map();
  void Unmap();
  /// Copy all its bytes, after every run that was submitted.
  void Write(std::span<const std::byte> bytes);
  void Read(std::span<std::byte> bytes);

  std::span<const std::string> Strings() const;
  /// Of a sequence. `index` is less than its length.
  size_t Length() const;
  Tensor Item(size_t index) const;
  /// Of a map.
  Tensor Keys() const;
  Tensor Values() const;

 private:
  void Require(Nesting wanted) const;
  /// Waits until the host may touch its elements.
  const DeviceTensor& ForHost();
  device::Buffer& ForCopy(size_t size, Access barred);

  std::shared_ptr<Context> context_;
  DeviceValue value_;
  Access access_;
  std::optional<AxisNames> axes_;
  bool mapped_ = false;
};

}  // namespace radeonml::session
