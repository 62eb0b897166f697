// Automatic exposure, as Open Image Denoise defines it: the frame is cut into bins of up to 16x16
// pixels, and the geometric mean of those that are not black is brought to a middle grey.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "filter/color.h"
#include "filter/tile_buffer.h"
#include "runtime/executor.h"

namespace radeonml::filter {

constexpr int64_t kBinSide = 16;

/// Adds an input for a meter's reading, and gives the exposure that follows from it.
Term ExposureInput(import::Builder& builder);

/// Keeps its reading on the device.
class ExposureMeter {
 public:
  ExposureMeter(const std::shared_ptr<runtime::Context>& context, const Format& format);

  /// The device memory that measuring takes.
  uint64_t Bytes(const Extent& frame, const Extent& tile);
  /// Measures the whole image, in pieces no larger than `tile`, which pass through `buffer`.
  runtime::DeviceTensor Measure(const Image& color, const Extent& tile, TileBuffer& buffer,
                                Sink sink);
  runtime::DeviceTensor Given(double exposure, Sink sink);

 private:
  runtime::Signature SignatureOf(const Extent& piece, const Extent& bins) const;
  runtime::DeviceTensor Upload(size_t axis, const std::vector<int32_t>& edges, Sink sink);
  void SetReading(float logarithms, float count, Sink sink);

  device::Device& device_;
  int64_t channels_;
  std::shared_ptr<const import::CheckedModel> graph_;
  runtime::Executor executor_;
  /// The sum of the bins' logarithms, and their number.
  runtime::DeviceTensor reading_;
  std::array<std::shared_ptr<device::Buffer>, 2> edges_;
};

}  // namespace radeonml::filter
