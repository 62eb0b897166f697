#include "filter/host_copies.h"

#include <cstring>
#include <future>

namespace radeonml::filter {
namespace {

/// Copies `runs` pieces of each row, which start a pixel apart.
template <typename Size>
void CopyRuns(const Image& from, const Image& to, int64_t runs, Size bytes) {
  const int64_t source_stride = from.pixel_stride;
  const int64_t target_stride = to.pixel_stride;
  for (int64_t y = 0; y < from.extent.height; ++y) {
    const std::byte* source = from.host + (from.offset + y * from.row_stride);
    std::byte* target = to.host + (to.offset + y * to.row_stride);
    for (int64_t x = 0; x < runs; ++x)
      std::memcpy(target + x * target_stride, source + x * source_stride, bytes);
  }
}

/// A copy of a constant size is a move or two, and not a call.
template <size_t kBytes>
void CopyPixels(const Image& from, const Image& to) {
  CopyRuns(from, to, from.extent.width, std::integral_constant<size_t, kBytes>());
}

}  // namespace

void CopyOnHost(const Image& from, const Image& to) {
  const int64_t pixel = from.format.PixelBytes();
  if (from.pixel_stride == pixel && to.pixel_stride == pixel)
    return CopyRuns(from, to, 1, from.extent.width * pixel);
  switch (pixel) {
    case 4: return CopyPixels<4>(from, to);
    case 6: return CopyPixels<6>(from, to);
    case 8: return CopyPixels<8>(from, to);
    case 12: return CopyPixels<12>(from, to);
    case 16: return CopyPixels<16>(from, to);
    default: return CopyRuns(from, to, from.extent.width, pixel);
  }
}

void HostCopies::RunDuring(const std::function<void()>& work) {
  if (copies_.empty()) return work();
  // Where no thread can be started, the default policy leaves the copies to `get`.
  std::future<void> done = std::async([this] {
    for (const auto& [from, to] : copies_) CopyOnHost(from, to);
  });
  work();
  done.get();
  copies_.clear();
}

}  // namespace radeonml::filter
