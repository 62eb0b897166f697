// A task is a rectangle of outputs. The pixels that it reads are first fetched into a patch, with
// all that is fused into them, so the microkernels meet a dense image that is in the cache.

#include <algorithm>
#include <bit>
#include <tuple>

#include "device/cpu/launches.h"

namespace radeonml::device::cpu {
namespace {

using code::kLanes;
using Method = code::Convolution::Method;

constexpr int64_t kTilesInBlock = 36;
constexpr int64_t kWidest = 72;
constexpr int64_t kWidestPlane = 512;
constexpr int64_t kMostColumns = 256;
// These two are in elements.
constexpr int64_t kDirectPatch = 128 << 10;
constexpr int64_t kDepthwisePatch = 48 << 10;

}  // namespace

ConvolutionLaunch::ConvolutionLaunch(const Launch& launch, const code::Convolution& nest)
    : Launch(launch), nest_(nest) {
  CutIntoBlocks();
  const int64_t pixels = down_.length * across_.length;
  // In a direct convolution, the taps of a row are one run of K if the pixels have no padding.
  pixel_stride_ = KeepsChannels() ? columns_.length
                  : IsWinograd()  ? RoundUp(nest.channels, kLanes)
                                  : nest.channels;
  row_stride_ = Skewed(nest.across.Span(across_.length) * pixel_stride_);
  pitch_ = IsWinograd() ? std::min<int64_t>(RoundUp(columns_.length, kLanes), 4 * kLanes)
                        : RoundUp(columns_.length, kLanes);
  if (IsPlanar()) pitch_ = 1;
  patch_ = Reserve(nest.down.Span(down_.length) * row_stride_);
  sums_ = Reserve(pixels * pitch_);
  pixel_offsets_ = Reserve<int64_t>(pixels);
  tap_offsets_ = Reserve<int64_t>(nest.down.taps * nest.across.taps);
  if (IsWinograd()) ReserveForWinograd();
}

void ConvolutionLaunch::CutIntoBlocks() {
  const int64_t unit = IsWinograd() ? kTileSide : nest_.pooled;
  const int64_t reads = nest_.down.stride * nest_.across.stride;  // Pixels for each output.
  // The patch and Winograd's points should stay in the L2 cache, but it takes many pixels to pay
  // for fetching the weights. Long rows of a block stream well.
  int64_t pixels = kTilesInBlock * kTileSide * kTileSide;
  if (KeepsChannels()) {
    columns_ = Partition::Of(nest_.n, 2 * kMostColumns, IsPlanar() ? 1 : kLanes);
    pixels = kDepthwisePatch / (columns_.length * reads);
  } else {
    const int64_t column_unit = std::min<int64_t>(simd_.tile_columns, RoundUp(nest_.n, kLanes));
    columns_ = Partition::Of(nest_.n, IsWinograd() ? nest_.n : kMostColumns, column_unit);
    if (!IsWinograd())
      pixels = std::clamp<int64_t>(kDirectPatch / (nest_.channels * reads), 48, 192);
  }
  const int64_t height = Number(nest_.down.extent);
  across_ = Partition::Of(Number(nest_.across.extent),
                          std::clamp(IsPlanar() ? kWidestPlane : kWidest, pixels / height,
                                     std::max<int64_t>(pixels, 1)),
                          IsPlanar() ? kLanes : unit);
  down_ = Partition::Of(height, pixels / across_.length / unit * unit, unit);

  const int64_t images = Number(nest_.batch) * Number(nest_.images);
  const auto refine = [&](Partition& side, int64_t least, int64_t wanted) {
    tasks_ = images * down_.parts * across_.parts * columns_.parts;
    side.Refine(CeilDiv(wanted, tasks_), least);
    tasks_ = images * down_.parts * across_.parts * columns_.parts;
  };
  // Each part of the columns transforms the same pixels again.
  refine(columns_, 4 * kLanes, IsWinograd() ? CeilDiv(wanted_tasks_, 2) : wanted_tasks_);
  refine(down_, 2 * unit, CeilDiv(wanted_tasks_, 4));
}

void ConvolutionLaunch::Run(int64_t task, std::byte* workspace) const {
  // A thread takes neighbouring tasks, so each reads its own part of the larger operand.
  const bool has_more_pixels = KeepsChannels() || down_.extent * across_.extent > nest_.n * 2;
  Task own{.workspace = workspace};
  if (has_more_pixels) own.columns = columns_.Take(task);
  own.across = across_.Take(task);
  own.down = down_.Take(task);
  if (!has_more_pixels) own.columns = columns_.Take(task);
  own.image = {task % Number(nest_.images)};
  own.batch = {task / Number(nest_.images)};

  FetchPatch(own);
  if (IsWinograd()) return RunWinograd(own);
  if (IsPlanar()) return RunPlanar(own);
  Slide(DirectProduct(own, own.across.count, own.columns));
  Finish(own, own.across.count, own.columns);
}

void ConvolutionLaunch::RunPlanar(const Task& task) const {
  Product product = DirectProduct(task, 1, task.columns);
  product.panel_stride = 0;
  product.columns = task.across.count;
  product.pitch = across_.length;
  Slide(product);
  Finish(task, across_.length, task.columns);
}

void ConvolutionLaunch::Slide(const Product& product) const {
  switch (nest_.method) {
    case Method::kBytes: return simd_.multiply_bytes(product);
    case Method::kDepthwise: return simd_.depthwise(product);
    case Method::kSum: return simd_.window_sum(product);
    case Method::kMax: return simd_.window_max(product);
    default: return simd_.multiply(product);
  }
}

void ConvolutionLaunch::FetchPatch(const Task& task) const {
  float* const patch = patch_.In(task.workspace);
  const auto pixels_of = [&](const code::Convolution::Axis& axis, Range outputs) {
    // The rest of a tile that reaches past the outputs counts as padding.
    const int64_t first = outputs.first * axis.stride;
    const int64_t count = axis.Span(RoundUp(outputs.count, IsWinograd() ? kTileSide : 1));
    const int64_t before = std::clamp<int64_t>(Number(axis.first) - first, 0, count);
    const int64_t end = std::clamp(Number(axis.end) - first, before, count);
    return std::tuple(count, before, Range{first + before, end - before});
  };
  const auto [height, top, rows] = pixels_of(nest_.down, task.down);
  const auto [width, left, columns] = pixels_of(nest_.across, task.across);
  const auto pad = [&](int64_t y, int64_t first, int64_t end) {
    float* row = patch + y * row_stride_;
    if (nest_.padding != 0)
      return std::fill(row + first * pixel_stride_, row + end * pixel_stride_,
                       std::bit_cast<float>(nest_.padding));
    if (first < end)
      std::memset(row + first * pixel_stride_, 0, (end - first) * pixel_stride_ * sizeof(float));
  };
  for (int64_t y = 0; y < height; ++y) {
    const bool is_inside = y >= top && y < top + rows.count;
    pad(y, 0, is_inside ? left : width);
    if (is_inside) pad(y, left + columns.count, width);
  }

  float* const inside = patch + top * row_stride_ + left * pixel_stride_;
  const Range wanted = KeepsChannels() ? task.columns : Range{0, nest_.channels};
  for (const code::Convolution::Band& band : nest_.bands) {
    const int64_t first = std::max(band.first, wanted.first);
    const int64_t count = std::min(band.first + band.count, wanted.first + wanted.count) - first;
    if (count <= 0 || rows.count == 0 || columns.count == 0) continue;
    Evaluate(band.program, {task.batch, task.image, rows, columns, {first - band.first, count}},
             {inside + (first - wanted.first), {0, 0, row_stride_, pixel_stride_, 1}},
             task.workspace);
  }
}

Product ConvolutionLaunch::DirectProduct(const Task& task, int64_t width, Range columns) const {
  const code::Convolution::Axis& down = nest_.down;
  const code::Convolution::Axis& across = nest_.across;
  const auto grid = [&](int64_t* offsets, int64_t rows, int64_t row_step, int64_t count,
                        int64_t step) {
    for (int64_t y = 0; y < rows; ++y) {
      for (int64_t x = 0; x < count; ++x)
        offsets[y * count + x] = y * row_step * row_stride_ + x * step * pixel_stride_;
    }
    return std::span<const int64_t>(offsets, rows * count);
  };
  const bool joins_taps =
      !KeepsChannels() && across.dilation == 1 && pixel_stride_ == nest_.channels;
  const int64_t steps = down.taps * across.taps * (KeepsChannels() ? 1 : nest_.channels);
  const int64_t panel = task.batch.first * CeilDiv(nest_.n, kLanes) + columns.first / kLanes;
  return {.left = patch_.In(task.workspace),
          .rows = grid(pixel_offsets_.In(task.workspace), task.down.count, down.stride, width,
                       across.stride),
          .runs = grid(tap_offsets_.In(task.workspace), down.taps, down.dilation,
                       joins_taps ? 1 : across.taps, across.dilation),
          .run_length = nest_.channels * (joins_taps ? across.taps : 1),
          .right = nest_.method <= Method::kDepthwise
                       ? Pointer(nest_.weights) + panel * steps * kLanes
                       : nullptr,
          .panel_stride = steps * kLanes,
          .columns = columns.count,
          .result = sums_.In(task.workspace),
          .pitch = pitch_};
}

void ConvolutionLaunch::Finish(const Task& task, int64_t width, Range columns) const {
  const int64_t pooled = nest_.pooled;
  std::array<Array, 4> sums;
  for (int64_t i = 0; i < pooled * pooled; ++i) {
    sums.at(i) = {sums_.In(task.workspace) + (i / pooled * width + i % pooled) * pitch_,
                  {0, 0, pooled * width * pitch_, pooled * pitch_, 1}};
  }
  const auto after_pooling = [&](Range range) {
    return Range{range.first / pooled, range.count / pooled};
  };
  Evaluate(nest_.epilogue,
           {task.batch, task.image, after_pooling(task.down), after_pooling(task.across), columns},
           sums, task.workspace);
}

}  // namespace radeonml::device::cpu
