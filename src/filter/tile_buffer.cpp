#include "filter/tile_buffer.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "codegen/template.h"
#include "device/accounting.h"
#include "executable/cpu_kernel.h"

namespace radeonml::filter {
namespace {

constexpr int kThreads = 128;

/// As in copy_pixels.k.
struct CopyArguments {
  struct Side {
    uint64_t address;
    int64_t row_stride;
    int64_t pixel_stride;
  };
  Side source;
  Side target;
  uint32_t row_units;
  uint32_t row_groups;
  uint32_t pixel_units;
  uint32_t height;
  uint64_t unit_bytes;
};

CopyArguments::Side SideOf(const Image& image) {
  return {image.buffer->address() + image.offset, image.row_stride, image.pixel_stride};
}

bool IsDense(const Image& image) {
  const Image dense = Image::Dense(image.format, image.extent);
  return image.pixel_stride == dense.pixel_stride && image.row_stride == dense.row_stride;
}

/// The most bytes, up to four, that every access is aligned to.
int64_t UnitOf(const Image& a, const Image& b) {
  const int64_t bits = 4 | a.format.PixelBytes() | a.offset | a.row_stride | a.pixel_stride |
                       b.offset | b.row_stride | b.pixel_stride;
  return bits & -bits;
}

/// copy_pixels.k for the CPU device.
void CopyOnCpu(const std::byte* arguments) {
  CopyArguments copy{};
  std::memcpy(&copy, arguments, sizeof copy);
  const auto image = [&](const CopyArguments::Side& side) {
    return Image{
        .format = {DType::kUInt8, static_cast<int64_t>(copy.pixel_units * copy.unit_bytes)},
        .extent = {copy.row_units / copy.pixel_units, copy.height},
        .host = reinterpret_cast<std::byte*>(side.address),
        .pixel_stride = side.pixel_stride,
        .row_stride = side.row_stride};
  };
  CopyOnHost(image(copy.source), image(copy.target));
}

}  // namespace

Image Borrowed(const Image& image, device::Device& device) {
  if (image.host == nullptr || !IsDense(image)) return image;
  if (reinterpret_cast<uintptr_t>(image.host + image.offset) % (BitWidth(image.format.dtype) / 8) !=
      0)
    return image;
  Image borrowed = Image::Dense(image.format, image.extent);
  borrowed.buffer = device.Borrow(
      {image.host + image.offset, static_cast<size_t>(image.row_stride * image.extent.height)});
  return borrowed.buffer ? borrowed : image;
}

std::optional<runtime::DeviceTensor> AsTensor(const Image& image) {
  if (!image.buffer || image.offset % device::kBufferAlignment != 0 || !IsDense(image)) {
    return std::nullopt;
  }
  return runtime::DeviceTensor{.dtype = image.format.dtype,
                               .dims = DimsOf(image.format, image.extent),
                               .buffer = image.buffer,
                               .offset = static_cast<size_t>(image.offset)};
}

TileBuffer::TileBuffer(session::Context& context, const Format& format, const Extent& largest)
    : context_(context),
      format_(format),
      buffer_(context.device().Allocate(largest.Area() * format.PixelBytes())) {}

runtime::DeviceTensor TileBuffer::Load(const Extent& extent, const Rectangle& part,
                                       const Image& image, runtime::CommandList& list) {
  Copy(image, View(extent).Cropped(part), list);
  return Tensor(extent);
}

void TileBuffer::Store(const Extent& extent, const Rectangle& part, const Image& image,
                       runtime::CommandList& list) {
  Copy(View(extent).Cropped(part), image, list);
}

bool TileBuffer::Prefetch(const Image& image, HostCopies& copies) {
  if (image.host == nullptr || !buffer_->mirrors_writes()) return false;
  Image mirror = Image::Dense(format_, image.extent);
  mirror.host = buffer_->WriteOnlyView().data();
  copies.Add(image, mirror);
  return true;
}

runtime::DeviceTensor TileBuffer::LoadPrefetched(const Extent& extent) {
  buffer_->Publish();
  return Tensor(extent);
}

bool TileBuffer::StoreLater(const Extent& extent, const Rectangle& part, const Image& image,
                            HostCopies& copies) {
  if (image.host == nullptr || !buffer_->mirrors_reads()) return false;
  Image mirror = Image::Dense(format_, extent);
  mirror.host = buffer_->HostView().data();
  buffer_->Fetch();
  copies.Add(mirror.Cropped(part), image);
  return true;
}

void TileBuffer::Forward(const Image& from, const Image& to, runtime::CommandList& list) {
  if (to.host != nullptr) return CopyOnHost(from, to);
  Load(from, list);
  Copy(View(from.extent), to, list);
}

Image TileBuffer::View(const Extent& extent) const {
  Image view = Image::Dense(format_, extent);
  view.buffer = buffer_;
  return view;
}

void TileBuffer::Copy(Image from, Image to, runtime::CommandList& list) {
  if (from.texture || to.texture) return CopyTexture(from, to, list);
  if (from.buffer && to.buffer && context_.runtime().has_kernels()) {
    return CopyOnDevice(from, to, list);
  }
  list.Wait();
  // These go in pieces through pinned memory, so the bus moves one while the host copies the next.
  if (IsDense(from) && IsDense(to)) {
    const auto bytes = static_cast<size_t>(from.row_stride * from.extent.height);
    if (from.host != nullptr && to.buffer == buffer_) {
      return buffer_->Write(to.offset, {from.host + from.offset, bytes});
    }
    if (to.host != nullptr && from.buffer == buffer_) {
      return buffer_->Read(from.offset, {to.host + to.offset, bytes});
    }
  }
  if (from.buffer) {
    from.host = from.buffer->HostView().data();
    from.buffer->Fetch();
  }
  if (to.buffer) {
    const bool is_own = to.buffer == buffer_;  // Of another buffer, the rest must stay as it is.
    to.host = (is_own ? to.buffer->WriteOnlyView() : to.buffer->HostView()).data();
    if (!is_own) to.buffer->Fetch();
  }
  CopyOnHost(from, to);
  if (to.buffer) to.buffer->Publish();
}

void TileBuffer::CopyOnDevice(const Image& from, const Image& to, runtime::CommandList& list) {
  const int64_t unit = UnitOf(from, to);
  const auto pixel_units = static_cast<uint32_t>(format_.PixelBytes() / unit);
  const auto row_units = static_cast<uint32_t>(from.extent.width * pixel_units);
  const CopyArguments copy{SideOf(from),
                           SideOf(to),
                           row_units,
                           static_cast<uint32_t>(CeilDiv(row_units, kThreads)),
                           pixel_units,
                           static_cast<uint32_t>(from.extent.height),
                           static_cast<uint64_t>(unit)};
  std::shared_ptr<device::Kernel>& kernel = kernels_.at(unit / 2);
  if (!kernel) {
    codegen::Template text("copy_pixels.k");
    text.Set("threads", kThreads).Set("unit", fmt::format("u{}", 8 * unit));
    const codegen::KernelSource source{.text = text.Text(),
                                       .argument_bytes = sizeof copy,
                                       .threads = kThreads,
                                       .for_cpu = executable::cpu::NativeKernel(CopyOnCpu)};
    kernel = context_.compiler().Load({&source, 1}).front();
  }
  from.buffer->TakeContents();
  to.buffer->TakeContents();
  list.Dispatch(kernel, copy.row_groups * copy.height, device::BytesOf(copy));
  list.Keep(from.buffer);
  list.Keep(to.buffer);
  if (!list.is_blocking() || to.buffer == buffer_) return;
  list.Wait();
  to.buffer->GiveContents();
}

void TileBuffer::CopyTexture(const Image& from, const Image& to, runtime::CommandList& list) const {
  const Image& picture = to.texture ? to : from;
  const Image& rows = to.texture ? from : to;
  const device::TextureCopy copy{
      .texture = *picture.texture,
      .corner = {static_cast<int32_t>(picture.offset % picture.row_stride / picture.pixel_stride),
                 static_cast<int32_t>(picture.offset / picture.row_stride)},
      .extent = {static_cast<uint32_t>(from.extent.width),
                 static_cast<uint32_t>(from.extent.height)},
      .buffer = buffer_.get(),
      .offset = static_cast<size_t>(rows.offset),
      .row_pixels = static_cast<uint32_t>(rows.row_stride / rows.pixel_stride),
      .writes_texture = to.texture.has_value()};
  list.Copy(copy);
  list.Keep(buffer_);
}

}  // namespace radeonml::filter
