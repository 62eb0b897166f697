#pragma once

#include <array>
#include <memory>
#include <optional>

#include "filter/host_copies.h"
#include "filter/image.h"
#include "runtime/command_list.h"
#include "session/context.h"

namespace radeonml::filter {

/// The same pixels in a buffer, if they lie densely in host memory that the device can read in
/// place.
Image Borrowed(const Image& image, device::Device& device);

/// The image as a tensor of [1, height, width, channels], if it lies on the device as one does.
std::optional<runtime::DeviceTensor> AsTensor(const Image& image);

/// Device memory that holds a rectangle of an image, with no gaps, for a graph to read or write.
/// Pixels come from a tensor or a texture, or go to one, without leaving the device. An image in
/// host memory needs a blocking list.
class TileBuffer {
 public:
  TileBuffer(session::Context& context, const Format& format, const Extent& largest);

  /// Its contents at that size.
  runtime::DeviceTensor Tensor(const Extent& extent) const { return *AsTensor(View(extent)); }

  runtime::DeviceTensor Load(const Image& image, runtime::CommandList& list) {
    return Load(image.extent, {{}, image.extent}, image, list);
  }
  /// Fills `part` of contents that have the size `extent`. The rest is unspecified.
  runtime::DeviceTensor Load(const Extent& extent, const Rectangle& part, const Image& image,
                             runtime::CommandList& list);
  /// Copies `part` of contents that have the size `extent`.
  void Store(const Extent& extent, const Rectangle& part, const Image& image,
             runtime::CommandList& list);

  // These take the host's part of a copy out of the time between two tiles. `Prefetch` and
  // `StoreLater` do nothing and return false unless the image is in host memory and the buffer has
  // a mirror. The list must have no unsent commands that use the buffer.

  /// Once `copies` have run, `LoadPrefetched` takes the place of `Load`.
  bool Prefetch(const Image& image, HostCopies& copies);
  runtime::DeviceTensor LoadPrefetched(const Extent& extent);
  /// `copies` must run before the next store.
  bool StoreLater(const Extent& extent, const Rectangle& part, const Image& image,
                  HostCopies& copies);

  /// Copies from host memory to an image of the same size, through this buffer if that is on the
  /// device.
  void Forward(const Image& from, const Image& to, runtime::CommandList& list);

 private:
  Image View(const Extent& extent) const;
  void Copy(Image from, Image to, runtime::CommandList& list);
  void CopyOnDevice(const Image& from, const Image& to, runtime::CommandList& list);
  void CopyTexture(const Image& from, const Image& to, runtime::CommandList& list) const;

  session::Context& context_;
  Format format_;
  std::shared_ptr<device::Buffer> buffer_;
  std::array<std::shared_ptr<device::Kernel>, 3>
      kernels_;  ///< That copy 1, 2 and 4 bytes a thread.
};

}  // namespace radeonml::filter
