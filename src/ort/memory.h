// ONNX Runtime takes device memory to be addresses, which it may split up and read as other shapes.
// So it is given host memory, which normally stays untouched, and tensors on the device stand in
// for parts of that. Only a part that is next used in another shape, or on another device, passes
// through the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "ort/boundary.h"

namespace radeonml::ort {

/// A tensor of ONNX Runtime's.
struct View {
  explicit View(Ort::ConstValue value);

  rml_element_type type;
  std::vector<int64_t> dims;
  std::span<std::byte> bytes;  ///< None for strings, which are always on the host.
};

/// A tensor of the same type and shape, with unspecified contents.
Tensor Allocate(const Context& context, const View& view);

/// Any thread may use it.
class Memory {
 public:
  enum class Use : bool { kRead, kOverwrite };

  /// The tensor that stands in for a view from now on.
  Tensor OnDevice(const Context& context, const View& view, Use use);
  /// Has a tensor that a run made stand in for a view.
  void Adopt(const Context& context, const View& view, Tensor tensor);

  /// Copies to or from plain host memory.
  void Write(const View& view, const void* from);
  void Read(const View& view, void* to);

  /// The contents of `block` no longer matter. If it is to be `reused`, its tensors wait for that.
  void Discard(std::span<std::byte> block, bool is_reused);

 private:
  struct StandIn {
    View view;
    Context context;
    Tensor tensor;
    bool has_contents = true;  ///< If not, the host has them.
    bool is_adopted = false;   ///< The model uses its memory again, once it is released.
  };
  using StandIns = std::map<std::byte*, StandIn>;

  /// One with the place, the type and the shape of `view`, or null.
  StandIn* Find(const View& view);
  StandIns::iterator FirstOverlapping(std::span<std::byte> bytes);
  /// Drops those that overlap `bytes`, and saves on the host what is still needed of them.
  void Evict(std::span<std::byte> bytes, Use use);

  std::mutex mutex_;
  StandIns stand_ins_;  ///< By their first bytes. No two overlap.
};

}  // namespace radeonml::ort
