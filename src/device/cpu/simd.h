// The vector routines of one instruction set. The files in simd/ are compiled once for each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "executable/cpu_kernel.h"

namespace radeonml::device::cpu {

namespace code = executable::cpu;

/// Rows of elements. Unless it repeats, each can be read up to the next multiple of `code::kLanes`.
struct Operand {
  const std::byte* data = nullptr;
  int64_t pitch = 0;     ///< In bytes.
  bool repeats = false;  ///< Whether each row is one element, which stands for all of its columns.
};

/// A vector operation on a block. It writes whole vectors.
struct Call {
  const code::Function* function = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  std::byte* result = nullptr;
  int64_t pitch = 0;
  std::array<Operand, 5> operands;
};

using Routine = void (*)(const Call&);

/// A matrix product whose left operand has its rows, and the runs of K in each, anywhere in memory.
/// So it is also a convolution. Elements have 32 bits, and offsets and strides count those.
struct Product {
  const float* left = nullptr;
  std::span<const int64_t> rows;
  std::span<const int64_t> runs;
  int64_t run_length = 0;

  /// [panel][K][column of the panel], with these strides.
  const float* right = nullptr;
  int64_t panel_stride = 0;
  int64_t step_stride = code::kLanes;
  int64_t columns = 0;

  /// Its rows have room for whole panels.
  float* result = nullptr;
  int64_t pitch = 0;
  bool accumulates = false;
};

/// One panel of weights that are not words.
struct Panel {
  code::Weights::Format format{};
  const std::byte* data = nullptr;
  const float* blocks = nullptr;
  int64_t block_length = 0;
};

/// A rectangle of Winograd's tiles: the pixels that they cover, and the 36 planes of their points.
struct Tiles {
  int64_t down = 0;
  int64_t across = 0;
  int64_t channels = 0;
  float* pixels = nullptr;
  int64_t row_stride = 0;
  int64_t pixel_stride = 0;
  float* points = nullptr;
  int64_t plane_stride = 0;
  int64_t tile_stride = 0;
};

/// The points that are 0 in an image whose pixels are repeated twofold.
constexpr bool VanishesIfEnlarged(int point) { return point / 6 == 2 || point % 6 == 2; }

struct Simd {
  std::string_view name;
  int lanes = 0;         ///< Of float32.
  int tile_columns = 0;  ///< Of the microkernel, rounded up to panels.

  /// Null if it has no vector form of the function.
  Routine (*find)(const code::Function&) = nullptr;

  void (*multiply)(const Product&) = nullptr;
  void (*multiply_bytes)(const Product&) = nullptr;
  /// Gives the float32 weights of `count` steps from `first`. Both are multiples of
  /// `Weights::kStep`.
  void (*unpack)(const Panel&, int64_t first, int64_t count, float* weights) = nullptr;
  /// Multiplies one row by all `count` steps.
  void (*multiply_row)(const Panel&, const float* row, int64_t count, float* result) = nullptr;

  /// A product in which each run is one step, and each column has its own left operand. The last
  /// two have no right one.
  void (*depthwise)(const Product&) = nullptr;
  void (*window_sum)(const Product&) = nullptr;
  void (*window_max)(const Product&) = nullptr;

  /// Returns the channels from which on, and up to which, not all of the points vanish that would
  /// in an enlarged image.
  std::array<int64_t, 2> (*to_points)(const Tiles&) = nullptr;
  /// Gives each of `count` pixels the sum of its channels' squares.
  void (*sum_squares)(const float* pixels, int64_t count, int64_t stride, int64_t channels,
                      float* sums) = nullptr;
  /// Returns whether all of the pixels are finite.
  bool (*to_pixels)(const Tiles&) = nullptr;

  /// Returns the greatest of a row and its sum of exp(x - greatest), and stores those in `terms`.
  std::array<float, 2> (*exponentials)(const float* row, int64_t count, float* terms) = nullptr;
};

/// The best that this processor has, or that the environment variable RML_CPU_SIMD allows. Throws
/// `kBadParameter` if that names no instruction set.
Simd ChooseSimd();

/// Computes any function, an element at a time, as the interpreter does.
void ApplyByElement(const Call& call);

}  // namespace radeonml::device::cpu
