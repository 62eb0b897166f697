// The names that AMD's interface gives to a tensor's axes. ONNX has none, so they are inferred.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "import/graph.h"

namespace radeonml::runtime {

/// A label only: every tensor is row-major.
enum class AxisNames : uint8_t { kScalar, kC, kHW, kNC, kCHW, kHWC, kNCHW, kNHWC, kOIHW, kHWIO };

size_t RankOf(AxisNames names);
/// C, NC, CHW or NCHW; none past rank 4.
std::optional<AxisNames> PlainAxisNames(size_t rank);

/// Follows the channel axis out from a model's convolutions, in both directions.
class LayoutHints {
 public:
  explicit LayoutHints(const import::CheckedModel& model);

  /// The layout of a value of the main graph, where it is an image that a convolution reaches.
  std::optional<AxisNames> Of(import::ValueId value, size_t rank) const;

 private:
  /// For each value. Counted from the end, so that broadcasting or adding a batch leaves it alone.
  std::vector<std::optional<int64_t>> channel_axes_;
};

}  // namespace radeonml::runtime
