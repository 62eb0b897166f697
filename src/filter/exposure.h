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

struct Exposure {
  Term factor;
  Term is_black;  ///< Whether it was measured, and every bin was black.
};

/// The reading that stands for an exposure that was not measured.
inline std::array<float, 2> GivenReading(double exposure) {
  return {static_cast<float>(exposure), -1};
}

/// Adds an input for a meter's reading, and gives what follows from it.
Exposure ExposureInput(frontend::Builder& builder);

/// Measures the images of a frame, and keeps the readings on the device.
class ExposureMeter {
 public:
  using Load = std::function<runtime::DeviceTensor(const Rectangle&)>;

  /// The images are numbered as their formats are here.
  ExposureMeter(const std::shared_ptr<session::Context>& context, std::vector<Format> formats);

  /// The device memory that measuring takes.
  uint64_t Bytes(const Extent& frame, const Extent& tile);
  void Shrink() { session_.Shrink(); }
  /// Measures a whole image, in pieces no larger than `tile`. `load` gives the colour of each.
  runtime::DeviceTensor Measure(size_t image, const Extent& frame, const Extent& tile,
                                const Load& load, runtime::CommandList& list);
  /// Once in a list.
  runtime::DeviceTensor Given(size_t image, double exposure, runtime::CommandList& list);

 private:
  compile::Signature SignatureOf(size_t image, const Extent& piece, const Extent& bins) const;
  runtime::DeviceTensor Upload(size_t axis, const std::vector<int32_t>& edges,
                               runtime::CommandList& list);

  device::Device& device_;
  std::vector<Format> formats_;
  std::shared_ptr<const graph::CheckedModel> graph_;
  session::Session session_;
  /// The sum of the bins' logarithms, and their number; or a given exposure, and -1.
  std::vector<runtime::DeviceTensor> readings_;
  std::array<std::shared_ptr<device::Buffer>, 2> edges_;
};

}  // namespace radeonml::filter
