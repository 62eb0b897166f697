// A kernel of the CPU device: a prebuilt loop nest, and the programs that fill its buffers and
// empty them. Its arguments are words of 64 bits.
//
// Each program has the variables that are listed beside it. Those in brackets index the array of
// the nest's that it writes, or that an epilogue reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "executable/cpu_program.h"

namespace radeonml::executable::cpu {

/// A position among the arguments, or in `Kernel::programs`.
using Argument = int;
using ProgramId = int;

/// All that is not a GEMM or a window.
struct Loops {
  /// Of the program's first three variables, which threads share out.
  std::array<Argument, 3> extents{};
  /// Of the other two. Elements that differ only in those share their reductions.
  std::array<Argument, 2> inner_extents{};
  ProgramId program = 0;
};

/// A right operand that was packed at load, as [batch][panel][K][column of the panel].
struct Weights {
  enum class Format : uint8_t {
    kWords,  ///< float32, or four int8.
    kFloat16,
    kBFloat16,
    kCodes4,  ///< Unsigned codes, of which a 32-bit word has eight along K.
    kCodes8,  ///< Or four.
  };
  /// In all formats but words, K is padded with zeros to a multiple of this.
  static constexpr int kStep = 8;

  Format format = Format::kWords;
  Argument data = 0;
  // A weight is (code - zero) * scale. `blocks` is [batch][panel][block][zeros, scales][column].
  Argument blocks = 0;
  int64_t block_length = 0;
};

struct Gemm {
  Argument batch = 0;
  Argument m = 0;  ///< With the rows of the pooling window.
  Argument n = 0;
  /// K is so many runs, along each of which the left operand is likely to be contiguous.
  Argument runs = 0;
  Argument run_length = 0;
  int window = 1;
  bool is_of_bytes =
      false;  ///< Whether an element is four uint8 on the left, or int8 on the right.

  /// The tensor in which the left operand's rows lie whole. `left` then gives only their offsets.
  std::optional<Argument> left_in_place;
  ProgramId left = 0;  ///< batch, [row, run, step]
  std::optional<Weights> weights;
  ProgramId right = 0;     ///< Without weights: batch, [column, run, step]
  ProgramId epilogue = 0;  ///< batch, [row, column]. It has an array for each row of the window.
};

/// A window that slides over an image. Each pixel of a *patch* is fetched once for all taps.
struct Convolution {
  enum class Method : uint8_t {
    kDirect,
    kBytes,
    kWinograd,  ///< F(4 x 4, 3 x 3)
    // In the rest, each channel keeps to itself. With only one, the pixels of a row fill the
    // vectors, and each weight fills its panel.
    kDepthwise,
    kSum,
    kMax,
  };
  struct Axis {
    Argument extent = 0;  ///< Of the output, before any pooling.
    // The pixels before `first`, and from `end` on, are padding. No program computes those.
    Argument first = 0;
    Argument end = 0;
    int taps = 1;
    int stride = 1;
    int dilation = 1;

    /// How many pixels so many outputs read.
    int64_t Span(int64_t outputs) const {
      return (outputs - 1) * stride + (taps - 1) * dilation + 1;
    }
  };
  /// Neighbouring channels that come from one place.
  struct Band {
    int64_t first = 0;
    int64_t count = 0;
    ProgramId program = 0;  ///< batch, image, [y, x, channel of the band]
  };

  Method method = Method::kDirect;
  Argument batch = 0;
  Argument images = 0;
  Axis down;
  Axis across;
  int pooled = 1;  ///< The side of the pooling window.
  int64_t channels = 0;
  int64_t n = 0;
  std::vector<Band> bands;
  uint32_t padding = 0;      ///< Its bits.
  Argument weights = 0;      ///< As words, with K as [tap][channel].
  Argument transformed = 0;  ///< For Winograd, the same with 36 taps.
  ProgramId epilogue = 0;    ///< batch, image, [y, x, column], with arrays as in a GEMM.
};

/// Keeps the scores of a few queries at a time.
struct Attention {
  Argument batch = 0;
  Argument queries = 0;
  Argument keys = 0;
  Argument channels = 0;
  Argument n = 0;
  ProgramId query = 0;  ///< batch, [query, channel]
  ProgramId key = 0;    ///< batch, [channel, key]
  ProgramId value = 0;  ///< batch, [key, column]
  // The next three have these arrays: the block, each query's greatest score, and its total.
  ProgramId score = 0;  ///< batch, [query, key]
  /// The same. Without it, the weights are exp(score - greatest), and the epilogue divides.
  std::optional<ProgramId> weight;
  ProgramId epilogue = 0;  ///< batch, [query, column]
};

/// One of the library's own small kernels, which runs on one thread.
struct Native {
  void (*function)(const std::byte* arguments) = nullptr;
};

struct Kernel {
  using Nest = std::variant<Loops, Gemm, Convolution, Attention, Native>;

  Nest nest;
  std::vector<Program> programs;
};

inline std::shared_ptr<const Kernel> NativeKernel(void (*function)(const std::byte*)) {
  return std::make_shared<Kernel>(Kernel{Native{function}});
}

}  // namespace radeonml::executable::cpu
