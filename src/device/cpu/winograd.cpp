// Winograd's F(4 x 4, 3 x 3) mixes all 36 pixels of a tile into each of its outputs, and cancels
// those that lie outside the output's window. So a far brighter pixel there would leave its
// rounding error, and a NaN or an infinity would not cancel at all. Such outputs are computed
// directly.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/cpu/launches.h"

namespace radeonml::device::cpu {
namespace {

using code::kLanes;

constexpr int64_t kPoints = 36;
/// Of a tile's sum of squares to a window's. It keeps an output's error near 1e-5 of its own
/// inputs.
constexpr float kMostContrast = 1 << 14;

template <int kSide>
float Total(const float* corner, int64_t pitch) {
  std::array<float, kSide> sums{};
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) sums[x] += corner[y * pitch + x];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

}  // namespace

void ConvolutionLaunch::ReserveForWinograd() {
  const int64_t outputs = down_.length * across_.length;
  const int64_t tiles = outputs / (kTileSide * kTileSide);
  points_ = Reserve(kPoints * Skewed(tiles * pixel_stride_));
  products_ = Reserve(kPoints * Skewed(tiles * simd_.tile_columns));
  tile_offsets_ = Reserve<int64_t>(tiles);
  energies_ = Reserve((down_.length + 2) * (across_.length + 2));
  dim_outputs_ = Reserve<int64_t>(outputs);
}

void ConvolutionLaunch::RunWinograd(const Task& task) const {
  const int64_t down = CeilDiv(task.down.count, kTileSide);
  const int64_t across = CeilDiv(task.across.count, kTileSide);
  const int64_t width = across * kTileSide;
  const Tiles inputs{.down = down,
                     .across = across,
                     .channels = nest_.channels,
                     .pixels = patch_.In(task.workspace),
                     .row_stride = row_stride_,
                     .pixel_stride = pixel_stride_,
                     .points = points_.In(task.workspace),
                     .plane_stride = Skewed(down * across * pixel_stride_),
                     .tile_stride = pixel_stride_};
  const std::span<const int64_t> dim = FindDimOutputs(task, inputs);
  const std::array<int64_t, 2> live = simd_.to_points(inputs);
  EvenOffsets(tile_offsets_.In(task.workspace), down * across, pixel_stride_);

  const int64_t tile_columns = simd_.tile_columns;
  const int64_t end = task.columns.first + task.columns.count;
  for (int64_t first = task.columns.first; first < end; first += pitch_) {
    const int64_t count = std::min(pitch_, end - first);
    for (int64_t column = 0; column < count; column += tile_columns) {
      const Range columns{first + column, std::min(tile_columns, count - column)};
      const Tiles outputs{.down = down,
                          .across = across,
                          .channels = columns.count,
                          .pixels = sums_.In(task.workspace) + column,
                          .row_stride = width * pitch_,
                          .pixel_stride = pitch_,
                          .points = products_.In(task.workspace),
                          .plane_stride = Skewed(down * across * tile_columns),
                          .tile_stride = tile_columns};
      MultiplyPoints(task, inputs, outputs, live, columns.first);
      if (!simd_.to_pixels(outputs)) MendNonFinite(task, outputs, columns);
      if (!dim.empty()) MendDimOutputs(task, dim, outputs, columns);
    }
    Finish(task, width, {first, count});
  }
}

void ConvolutionLaunch::MultiplyPoints(const Task& task, const Tiles& inputs, const Tiles& outputs,
                                       std::array<int64_t, 2> live, int64_t column) const {
  const int64_t tiles = inputs.down * inputs.across;
  const int64_t plane = nest_.channels * kLanes;
  const int64_t panel = task.batch.first * CeilDiv(nest_.n, kLanes) + column / kLanes;
  Product product{.rows = {tile_offsets_.In(task.workspace), static_cast<size_t>(tiles)},
                  .runs = kOneRun,
                  .panel_stride = kPoints * plane,
                  .columns = outputs.channels,
                  .pitch = outputs.tile_stride};
  for (int point = 0; point < kPoints; ++point) {
    const auto [first, end] =
        VanishesIfEnlarged(point) ? live : std::array<int64_t, 2>{0, nest_.channels};
    product.result = outputs.points + point * outputs.plane_stride;
    if (first >= end) {
      std::fill_n(product.result, tiles * outputs.tile_stride, 0.0F);
      continue;
    }
    product.left = inputs.points + point * inputs.plane_stride + first;
    product.run_length = end - first;
    product.right = Pointer(nest_.transformed) + (panel * kPoints + point) * plane + first * kLanes;
    simd_.multiply(product);
  }
}

/// Those whose windows are far dimmer than their tiles.
std::span<const int64_t> ConvolutionLaunch::FindDimOutputs(const Task& task,
                                                           const Tiles& inputs) const {
  const int64_t width = inputs.across * kTileSide;
  const int64_t pitch = width + 2;
  float* const energies = energies_.In(task.workspace);
  for (int64_t y = 0; y < inputs.down * kTileSide + 2; ++y) {
    simd_.sum_squares(inputs.pixels + y * row_stride_, pitch, pixel_stride_, inputs.channels,
                      energies + y * pitch);
  }

  int64_t* const dim = dim_outputs_.In(task.workspace);
  int64_t count = 0;
  for (int64_t top = 0; top < task.down.count; top += kTileSide) {
    for (int64_t left = 0; left < task.across.count; left += kTileSide) {
      const float whole = Total<6>(energies + top * pitch + left, pitch);
      const float least = std::isinf(whole) ? std::nanf("") : whole / kMostContrast;
      // Each window holds one of the four pixels in the middle.
      const float* middle = energies + (top + 2) * pitch + left + 2;
      if (std::min({middle[0], middle[1], middle[pitch], middle[pitch + 1]}) >= least) continue;
      for (int64_t y = top; y < std::min(top + kTileSide, task.down.count); ++y) {
        for (int64_t x = left; x < std::min(left + kTileSide, task.across.count); ++x) {
          if (!(Total<3>(energies + y * pitch + x, pitch) >= least)) dim[count++] = y * width + x;
        }
      }
    }
  }
  return {dim, dim + count};
}

void ConvolutionLaunch::MendDimOutputs(const Task& task, std::span<const int64_t> dim,
                                       const Tiles& outputs, Range columns) const {
  const int64_t width = outputs.across * kTileSide;
  Product direct = DirectProduct(task, 0, columns);
  int64_t* const offsets = pixel_offsets_.In(task.workspace);
  for (size_t i = 0; i < dim.size(); ++i)
    offsets[i] = dim[i] / width * row_stride_ + dim[i] % width * pixel_stride_;
  direct.rows = {offsets, dim.size()};
  direct.result = outputs.points;
  direct.pitch = outputs.tile_stride;
  simd_.multiply(direct);
  for (size_t i = 0; i < dim.size(); ++i) {
    std::copy_n(direct.result + i * direct.pitch, columns.count, outputs.pixels + dim[i] * pitch_);
  }
}

void ConvolutionLaunch::MendNonFinite(const Task& task, const Tiles& outputs, Range columns) const {
  Product direct = DirectProduct(task, outputs.across * kTileSide, columns);
  direct.result = outputs.points;
  direct.pitch = outputs.tile_stride;
  simd_.multiply(direct);
  for (int64_t output = 0; output < std::ssize(direct.rows); ++output) {
    for (int64_t column = 0; column < columns.count; ++column) {
      float& sum = outputs.pixels[output * pitch_ + column];
      if (!std::isfinite(sum)) sum = direct.result[output * direct.pitch + column];
    }
  }
}

}  // namespace radeonml::device::cpu
