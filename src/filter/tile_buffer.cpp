#include "filter/tile_buffer.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "codegen/template.h"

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
};

CopyArguments::Side SideOf(const Image& image) {
  return {image.buffer->address() + image.offset, image.row_stride, image.pixel_stride};
}

/// The most bytes, up to four, that every access is aligned to.
int64_t UnitOf(const Image& a, const Image& b) {
  const int64_t bits = 4 | a.format.PixelBytes() | a.offset | a.row_stride | a.pixel_stride |
                       b.offset | b.row_stride | b.pixel_stride;
  return bits & -bits;
}

void CopyOnHost(const Image& from, const Image& to) {
  const int64_t pixel = from.format.PixelBytes();
  const bool has_gaps = from.pixel_stride != pixel || to.pixel_stride != pixel;
  const int64_t run = has_gaps ? 1 : from.extent.width;
  for (int64_t y = 0; y < from.extent.height; ++y) {
    for (int64_t x = 0; x < from.extent.width; x += run) {
      std::memcpy(to.host + (to.offset + y * to.row_stride + x * to.pixel_stride),
                  from.host + (from.offset + y * from.row_stride + x * from.pixel_stride),
                  run * pixel);
    }
  }
}

}  // namespace

TileBuffer::TileBuffer(runtime::Context& context, const Format& format, const Extent& largest)
    : context_(context),
      format_(format),
      buffer_(context.device().Allocate(largest.Area() * format.PixelBytes())) {}

runtime::DeviceTensor TileBuffer::Tensor(const Extent& extent) const {
  return {format_.dtype, {1, extent.height, extent.width, format_.channels}, buffer_};
}

runtime::DeviceTensor TileBuffer::Load(const Image& image, Sink sink) {
  Copy(image, View(image.extent), sink);
  return Tensor(image.extent);
}

void TileBuffer::Store(const Extent& extent, const Rectangle& part, const Image& image, Sink sink) {
  Copy(View(extent).Cropped(part), image, sink);
}

void TileBuffer::Forward(const Image& from, const Image& to) {
  if (to.host != nullptr) return CopyOnHost(from, to);
  Load(from, {});
  Copy(View(from.extent), to, {});
}

Image TileBuffer::View(const Extent& extent) const {
  Image view = Image::Dense(format_, extent);
  view.buffer = buffer_;
  return view;
}

void TileBuffer::Copy(Image from, Image to, Sink sink) {
  if (from.texture || to.texture) return CopyTexture(from, to, sink);
  const bool has_kernels = context_.device().info().backend != device::Backend::kHost;
  if (from.buffer && to.buffer && has_kernels) return CopyOnDevice(from, to, sink);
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

void TileBuffer::CopyOnDevice(const Image& from, const Image& to, Sink sink) {
  const int64_t unit = UnitOf(from, to);
  const auto pixel_units = static_cast<uint32_t>(format_.PixelBytes() / unit);
  const auto row_units = static_cast<uint32_t>(from.extent.width * pixel_units);
  const CopyArguments copy{SideOf(from), SideOf(to),
                           row_units,    static_cast<uint32_t>(CeilDiv(row_units, kThreads)),
                           pixel_units,  static_cast<uint32_t>(from.extent.height)};
  const auto bytes = std::as_bytes(std::span(&copy, 1));
  if (!std::ranges::equal(bytes, launch_.arguments)) {
    recording_.reset();
    codegen::Template text("copy_pixels.k");
    text.Set("threads", kThreads).Set("unit", fmt::format("u{}", 8 * unit));
    const device::KernelSource source{text.Text(), sizeof copy, kThreads};
    launch_ = {};
    kernel_ = context_.Compile({&source, 1}).front();
    launch_ = {kernel_.get(), copy.row_groups * copy.height, {bytes.begin(), bytes.end()}};
  }
  if (sink.script != nullptr) {
    sink.script->Add(launch_, {kernel_, from.buffer, to.buffer});
    return;
  }
  if (!recording_) recording_ = context_.device().Record({&launch_, 1});
  from.buffer->TakeContents();
  to.buffer->TakeContents();
  recording_->Run();
  to.buffer->GiveContents();
}

void TileBuffer::CopyTexture(const Image& from, const Image& to, Sink sink) {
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
  const device::Launch launch{.groups = 1, .copy = copy};
  if (sink.script != nullptr) return sink.script->Add(launch, {buffer_});
  context_.device().Record({&launch, 1})->Run();
}

}  // namespace radeonml::filter
