#pragma once

#include <memory>

#include "filter/image.h"
#include "filter/sink.h"
#include "runtime/context.h"
#include "runtime/device_value.h"

namespace radeonml::filter {

/// Device memory that holds a rectangle of an image, with no gaps, for a graph to read or write.
/// Pixels come from a tensor or a texture, or go to one, without leaving the device.
class TileBuffer {
 public:
  TileBuffer(runtime::Context& context, const Format& format, const Extent& largest);

  /// Its contents at that size, as [1, height, width, channels].
  runtime::DeviceTensor Tensor(const Extent& extent) const;

  runtime::DeviceTensor Load(const Image& image, Sink sink);
  /// Copies `part` of contents that have the size `extent`.
  void Store(const Extent& extent, const Rectangle& part, const Image& image, Sink sink);
  /// Copies from host memory to an image of the same size, through this buffer if that is on the
  /// device.
  void Forward(const Image& from, const Image& to);

 private:
  Image View(const Extent& extent) const;
  void Copy(Image from, Image to, Sink sink);
  void CopyOnDevice(const Image& from, const Image& to, Sink sink);
  void CopyTexture(const Image& from, const Image& to, Sink sink);

  runtime::Context& context_;
  Format format_;
  std::shared_ptr<device::Buffer> buffer_;

  /// The last copy on the device, which the next frame is likely to repeat.
  std::shared_ptr<device::Kernel> kernel_;
  device::Launch launch_;
  std::unique_ptr<device::Recording> recording_;
};

}  // namespace radeonml::filter
