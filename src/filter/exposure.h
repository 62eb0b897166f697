// Automatic exposure, as Open Image Denoise defines it: the frame is cut into bins of up to 16x16
// pixels, and the geometric mean of those that are not black is brought to a middle grey.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "filter/color.h"
#include "filter/image.h"
#include "session/session.h"

namespace radeonml::filter {

constexpr int64_t kBinSide = 16;

/// Adds an input for a meter's reading, and gives the exposure that follows from it.
Term ExposureInput(frontend::Builder& builder);

/// Keeps its reading on the device.
class ExposureMeter {
 public:
  ExposureMeter(const std::shared_ptr<session::Context>& context, const Format& format);

  /// The device memory that measuring takes.
  uint64_t Bytes(const Extent& frame, const Extent& tile);
  void Shrink() { session_.Shrink(); }
  /// Measures a whole frame, in pieces no larger than `tile`. `load` gives the colour of each.
  runtime::DeviceTensor Measure(const Extent& frame, const Extent& tile,
                                const std::function<runtime::DeviceTensor(const Rectangle&)>& load,
                                runtime::CommandList& list);
  runtime::DeviceTensor Given(double exposure, runtime::CommandList& list);

 private:
  compile::Signature SignatureOf(const Extent& piece, const Extent& bins) const;
  runtime::DeviceTensor Upload(size_t axis, const std::vector<int32_t>& edges,
                               runtime::CommandList& list);

  device::Device& device_;
  int64_t channels_;
  std::shared_ptr<const graph::CheckedModel> graph_;
  session::Session session_;
  /// The sum of the bins' logarithms, and their number.
  runtime::DeviceTensor reading_;
  std::array<std::shared_ptr<device::Buffer>, 2> edges_;
};

}  // namespace radeonml::filter
