// The microkernels of GEMMs and convolutions, which keep a tile of accumulators in registers.
#if defined(RML_TILES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_TILES_INL_H
#undef RML_TILES_INL_H
#else
#define RML_TILES_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <utility>

#include "base/dims.h"
#include "device/cpu/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

inline constexpr bool kHas32Registers = kWidth == 16 || HWY_ARCH_ARM_A64;
inline constexpr int kTileVectors = kHas32Registers ? 4 : 2;
/// Of K. So many steps of a panel stay in the L1 cache while all the rows pass.
inline constexpr int64_t kLongestChunk = 288;

struct OfFloats {
  static constexpr int kRows = 6;

  static HWY_INLINE Vector Step(Vector a, Vector b, Vector sum) { return hn::MulAdd(a, b, sum); }
};

/// The vectors hold the bits of integers.
struct OfBytes {
  /// An emulated dot product needs the other registers.
  static constexpr int kRows = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL ? 6 : 4;

  static HWY_INLINE Vector Step(Vector a, Vector b, Vector sum) {
    return hn::BitCast(
        Floats(), hn::SumOfMulQuadAccumulate(
                      Ints(), hn::BitCast(hn::Repartition<uint8_t, Floats>(), a),
                      hn::BitCast(hn::Repartition<int8_t, Floats>(), b), hn::BitCast(Ints(), sum)));
  }
};

/// What a microkernel takes: some rows, some columns and a chunk of K.
struct Tile {
  const float* left = nullptr;
  const int64_t* rows = nullptr;
  std::span<const int64_t> runs;
  int64_t run_length = 0;
  const float* right = nullptr;
  int64_t panel_stride = 0;
  int64_t step_stride = 0;
  float* result = nullptr;
  int64_t pitch = 0;
  bool accumulates = false;
  /// Its share of the next chunk's weights, which it fetches meanwhile, and the bytes for a step.
  uintptr_t ahead = 0;
  uintptr_t ahead_step = 0;
};

template <typename Arithmetic, int kRows, int kVectors>
void MultiplyTile(const Tile& tile) {
  // A single row has no time to spare for prefetching.
  constexpr int kPanels = kRows == 1 ? 0 : CeilDiv(kVectors * kWidth, code::kLanes);
  Vector sums[kRows][kVectors];
  HWY_UNROLL(8)
  for (int row = 0; row < kRows; ++row) {
    HWY_UNROLL(8)
    for (int j = 0; j < kVectors; ++j) {
      sums[row][j] = tile.accumulates
                         ? hn::LoadU(Floats(), tile.result + row * tile.pitch + j * kWidth)
                         : hn::Zero(Floats());
    }
  }
  const float* right = tile.right;
  const int64_t panel_stride = tile.panel_stride;
  const int64_t step_stride = tile.step_stride;
  const int64_t length = tile.run_length;
  const uintptr_t ahead_step = tile.ahead_step;
  uintptr_t ahead = tile.ahead;
  for (const int64_t run : tile.runs) {
    const float* left[kRows];
    HWY_UNROLL(8)
    for (int row = 0; row < kRows; ++row) left[row] = tile.left + tile.rows[row] + run + length;
    HWY_UNROLL(2)
    for (int64_t k = -length; k != 0; ++k, right += step_stride, ahead += ahead_step) {
      HWY_UNROLL(8)
      for (int panel = 0; panel < kPanels; ++panel) {
        hwy::Prefetch(reinterpret_cast<const float*>(
            ahead + panel * panel_stride * sizeof(float)));  // NOLINT(performance-no-int-to-ptr)
      }
      Vector weights[kVectors];
      HWY_UNROLL(8)
      for (int j = 0; j < kVectors; ++j) {
        weights[j] = hn::LoadU(
            Floats(), right + j * kWidth / code::kLanes * panel_stride + j * kWidth % code::kLanes);
      }
      HWY_UNROLL(8)
      for (int row = 0; row < kRows; ++row) {
        const Vector element = hn::Set(Floats(), left[row][k]);
        HWY_UNROLL(8)
        for (int j = 0; j < kVectors; ++j)
          sums[row][j] = Arithmetic::Step(element, weights[j], sums[row][j]);
      }
    }
  }
  float* const result = tile.result;
  const int64_t pitch = tile.pitch;
  HWY_UNROLL(8)
  for (int row = 0; row < kRows; ++row) {
    HWY_UNROLL(8)
    for (int j = 0; j < kVectors; ++j)
      hn::StoreU(sums[row][j], Floats(), result + row * pitch + j * kWidth);
  }
}

using Microkernel = void (*)(const Tile&);

/// A few rows take more columns, so that their multiply-adds do not wait for each other.
constexpr int MostVectors(int64_t rows) { return rows == 1 ? 8 : rows <= 3 ? 4 : kTileVectors; }

template <typename Arithmetic>
Microkernel MicrokernelFor(int64_t rows, int64_t vectors) {
  static constexpr auto kTable = []<size_t... kI>(std::index_sequence<kI...>) {
    return std::array<Microkernel, sizeof...(kI)>{
        &MultiplyTile<Arithmetic, kI / 8 + 1,
                      std::min<int>(kI % 8 + 1, MostVectors(kI / 8 + 1))>...};
  }(std::make_index_sequence<8 * Arithmetic::kRows>());
  return kTable[8 * (rows - 1) + vectors - 1];
}

/// Each accumulator takes its steps in order, so the result does not depend on the blocking.
template <typename Arithmetic>
void Multiply(const Product& product) {
  const int64_t rows = std::ssize(product.rows);
  // Tiles of even heights: a last one of a single row would take most of the time of a full one.
  const int64_t tiles = CeilDiv(rows, Arithmetic::kRows);
  const int64_t height = rows / tiles;
  const int64_t taller = rows % tiles;
  const int64_t most_vectors = MostVectors(tiles == 1 ? rows : Arithmetic::kRows);
  const int64_t runs_at_once = std::max<int64_t>(kLongestChunk / product.run_length, 1);
  Tile tile{.panel_stride = product.panel_stride,
            .step_stride = product.step_stride,
            .pitch = product.pitch,
            .ahead_step = static_cast<uintptr_t>(CeilDiv(product.step_stride * 4, tiles))};

  for (int64_t column = 0; column < product.columns; column += most_vectors * kWidth) {
    const int64_t vectors = std::min(most_vectors, CeilDiv(product.columns - column, kWidth));
    const Microkernel lower = MicrokernelFor<Arithmetic>(height, vectors);
    const Microkernel higher =
        taller != 0 ? MicrokernelFor<Arithmetic>(height + 1, vectors) : lower;
    tile.right =
        product.right + column / code::kLanes * product.panel_stride + column % code::kLanes;
    tile.accumulates = product.accumulates;
    for (int64_t run = 0; run < std::ssize(product.runs); run += runs_at_once) {
      tile.runs = product.runs.subspan(run, std::min(runs_at_once, std::ssize(product.runs) - run));
      for (int64_t k = 0; k < product.run_length; k += kLongestChunk) {
        tile.left = product.left + k;
        tile.run_length = std::min(kLongestChunk, product.run_length - k);
        const int64_t steps = std::ssize(tile.runs) * tile.run_length;
        tile.ahead = reinterpret_cast<uintptr_t>(tile.right + steps * product.step_stride);
        for (int64_t i = 0, row = 0; i < tiles; row += i++ < taller ? height + 1 : height) {
          tile.rows = &product.rows[row];
          tile.result = product.result + row * product.pitch + column;
          (i < taller ? higher : lower)(tile);
          tile.ahead += steps * tile.ahead_step;
        }
        tile.right += steps * product.step_stride;
        tile.accumulates = true;
      }
    }
  }
}

enum class Window : uint8_t { kWeighted, kSum, kMax };

template <Window kKind, int kRows>
HWY_INLINE void SlideOverRows(const Product& product, int64_t first_row) {
  const float* pixels[kRows];
  HWY_UNROLL(8)
  for (int i = 0; i < kRows; ++i) pixels[i] = product.left + product.rows[first_row + i];
  const std::span<const int64_t> taps = product.runs;
  for (int64_t column = 0; column < product.columns; column += kWidth) {
    Vector sums[kRows];
    HWY_UNROLL(8)
    for (Vector& sum : sums)
      sum = kKind == Window::kMax ? hn::Neg(hn::Inf(Floats())) : hn::Zero(Floats());
    int64_t weight_at = column / code::kLanes * product.panel_stride + column % code::kLanes;
    for (const int64_t tap : taps) {
      const Vector weight = kKind == Window::kWeighted
                                ? hn::LoadU(Floats(), product.right + weight_at)
                                : hn::Zero(Floats());
      weight_at += code::kLanes;
      HWY_UNROLL(8)
      for (int i = 0; i < kRows; ++i) {
        const Vector x = hn::LoadU(Floats(), pixels[i] + tap + column);
        sums[i] = kKind == Window::kWeighted ? hn::MulAdd(x, weight, sums[i])
                  : kKind == Window::kSum    ? hn::Add(sums[i], x)
                                             : Greater(sums[i], x);
      }
    }
    float* const result = product.result + first_row * product.pitch + column;
    const int64_t pitch = product.pitch;
    HWY_UNROLL(8)
    for (int i = 0; i < kRows; ++i) hn::StoreU(sums[i], Floats(), result + i * pitch);
  }
}

template <Window kKind>
void Slide(const Product& product) {
  constexpr int kRows = 7;
  int64_t row = 0;
  for (; row + kRows <= std::ssize(product.rows); row += kRows)
    SlideOverRows<kKind, kRows>(product, row);
  for (; row < std::ssize(product.rows); ++row) SlideOverRows<kKind, 1>(product, row);
}

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
