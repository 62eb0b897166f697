#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "session/model_inputs.h"

namespace radeonml::session {

/// An output that is an input of the next run.
///
/// While its shape stays, a run writes it in place, so that recorded commands can run again and
/// again. One that only grows at its end is appended to (see growth.h). Any other alternates
/// between two buffers, which double.
class State {
 public:
  /// Throws if the output can never fit the input, which must outlive this.
  State(const graph::CheckedModel& model, graph::ValueId output, ModelInput& input);

  graph::ValueId output() const { return output_; }
  const ModelInput* input() const { return input_; }
  const std::optional<Signature::Growth>& growth() const { return growth_; }
  /// The input as the caller has set it. Call `Stop` after changing it.
  ModelInput& start() { return start_; }
  bool has_started() const { return has_started_; }

  /// Binds the first value to the input, for the first time or again. Returns whether the state
  /// then lies elsewhere than before, or has another shape.
  bool Start(device::Device& device);
  void Stop();

  /// Whether a result of that shape overwrites the whole input.
  bool Keeps(const std::optional<Dims>& dims) const;

  /// Gives `result` a buffer, unless it must be the session's. `dims` are its own, unless only a
  /// run can tell them.
  void Place(device::Device& device, const std::optional<Dims>& dims, DeviceValue& result);
  /// Whether that result has other memory or another shape than the input.
  bool Moves() const { return moves_; }
  /// Binds the result to the input. Returns whether a plan made before no longer fits.
  bool Advance(const DeviceValue& result);

 private:
  bool IsInBuffer() const;
  /// Returns whether the input lies elsewhere than at the last call.
  bool NotePlace();

  graph::ValueId output_;
  ModelInput* input_;
  ModelInput start_;
  std::optional<Signature::Growth> growth_;
  bool has_started_ = false;
  /// What the caller's tensor held at the start. Its memory may be gone by the time of a reset.
  std::vector<std::byte> callers_bytes_;
  bool moves_ = false;
  /// Where it lay last, which `Stop` does not forget.
  uint64_t address_ = 0;
  Dims dims_;
  std::array<std::shared_ptr<device::Buffer>, 2> buffers_;  ///< The input's is first.
};

}  // namespace radeonml::session
