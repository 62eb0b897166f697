#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>

#include "compile/tracer.h"
#include "runtime/program.h"

namespace radeonml::session {

/// A compiled segment, at the sizes of its last use. The plan stays beside the program for the
/// steps on the host, and for summaries.
struct Segment : compile::Segment {
  Segment(compile::Segment planned, const graph::CheckedModel& model);

  /// Links the plan anew, if its kernels have changed.
  void Relink(const graph::CheckedModel& model);
  /// Whether the symbols pass its guards. If so, its instance and its `outputs` take their sizes.
  bool Admits(std::span<const Scalar> symbols);

  const executable::Instance& instance() const { return program->instance; }
  const executable::Address& AddressOf(const ir::Tensor& tensor) const {
    return instance().AddressOf(tensors.at(tensor.serial()));
  }

  uint64_t id = ir::NextSerial();
  std::shared_ptr<runtime::Program> program;
  std::unordered_map<uint64_t, size_t> tensors;  ///< As in `compile::Linked`.
  int linked_revision = -1;
  bool has_final_kernels = false;

  /// The last walk that came here, and the position of this segment among those of that walk.
  uint64_t last_walk = 0;
  size_t visit = 0;
};

}  // namespace radeonml::session
