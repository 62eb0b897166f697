// The loop nests of executable/cpu_kernel.h.
#pragma once

#include <variant>

#include "device/cpu/kernel.h"

namespace radeonml::device::cpu {

class LoopsLaunch : public Launch {
 public:
  LoopsLaunch(const Launch& launch, const code::Loops& nest);
  void Run(int64_t task, std::byte* workspace) const;

 private:
  const code::Loops& nest_;
  Partition outer_;
  Partition rows_;
  Partition columns_;
};

class GemmLaunch : public Launch {
 public:
  GemmLaunch(const Launch& launch, const code::Gemm& nest);
  void Run(int64_t task, std::byte* workspace) const;

 private:
  struct Task {
    Range batch;
    Range rows;
    Range columns;
    std::byte* workspace = nullptr;
  };

  void MultiplyRow(const Task& task) const;
  void MultiplyChunk(const Task& task, Range runs, Range steps) const;
  Panel PanelAt(const Task& task, int64_t column) const;

  const code::Gemm& nest_;
  int64_t runs_;
  int64_t run_length_;
  bool is_packed_;
  Partition rows_;
  Partition columns_;
  int64_t chunk_ = 0;  ///< Of K, for the operands that are staged.
  int64_t left_pitch_ = 0;
  int64_t right_pitch_ = 0;
  Region<int64_t> row_offsets_;
  Region<float> left_;
  Region<float> right_;
  Region<float> sums_;
};

class ConvolutionLaunch : public Launch {
 public:
  ConvolutionLaunch(const Launch& launch, const code::Convolution& nest);
  void Run(int64_t task, std::byte* workspace) const;

 private:
  /// Its ranges count outputs, before any pooling.
  struct Task {
    Range batch;
    Range image;
    Range down;
    Range across;
    Range columns;
    std::byte* workspace = nullptr;
  };

  bool IsWinograd() const { return nest_.method == code::Convolution::Method::kWinograd; }
  bool KeepsChannels() const { return nest_.method >= code::Convolution::Method::kDepthwise; }
  bool IsPlanar() const { return KeepsChannels() && nest_.n == 1; }
  void CutIntoBlocks();
  void FetchPatch(const Task& task) const;
  /// For all the outputs of a rectangle that is `width` wide, and these columns.
  Product DirectProduct(const Task& task, int64_t width, Range columns) const;
  void RunPlanar(const Task& task) const;
  void Slide(const Product& product) const;
  void Finish(const Task& task, int64_t width, Range columns) const;

  // In winograd.cpp. An output is numbered as in a rectangle of whole tiles, which is `width` wide.
  static constexpr int64_t kTileSide = 4;
  void ReserveForWinograd();
  void RunWinograd(const Task& task) const;
  void MultiplyPoints(const Task& task, const Tiles& inputs, const Tiles& outputs,
                      std::array<int64_t, 2> live, int64_t column) const;
  std::span<const int64_t> FindDimOutputs(const Task& task, const Tiles& inputs) const;
  void MendDimOutputs(const Task& task, std::span<const int64_t> dim, const Tiles& outputs,
                      Range columns) const;
  void MendNonFinite(const Task& task, const Tiles& outputs, Range columns) const;

  const code::Convolution& nest_;
  Partition down_;
  Partition across_;
  Partition columns_;
  int64_t pixel_stride_ = 0;  ///< These two are of the patch.
  int64_t row_stride_ = 0;
  int64_t pitch_ = 0;  ///< Of the accumulators.
  Region<float> patch_;
  Region<float> sums_;
  Region<int64_t> pixel_offsets_;
  Region<int64_t> tap_offsets_;
  // For Winograd.
  Region<float> points_;
  Region<float> products_;
  Region<int64_t> tile_offsets_;
  Region<float> energies_;
  Region<int64_t> dim_outputs_;
};

class AttentionLaunch : public Launch {
 public:
  AttentionLaunch(const Launch& launch, const code::Attention& nest);
  void Run(int64_t task, std::byte* workspace) const;

 private:
  void StageKeys(Range batch, Range keys, std::byte* workspace) const;
  void StageValues(Range batch, Range keys, std::byte* workspace) const;
  void Attend(Range batch, Range queries, std::byte* workspace) const;

  const code::Attention& nest_;
  int64_t keys_;
  int64_t channels_;
  int64_t n_;
  Partition queries_;
  int64_t block_ = 0;  ///< How many queries have their scores at once.
  Partition
      chunks_;  ///< Of the keys. If there is only one, a task stages it once for all its blocks.
  int64_t score_pitch_;
  int64_t key_pitch_ = 0;
  int64_t value_pitch_;
  Region<float> query_;
  Region<float> key_;
  Region<float> value_;
  Region<float> scores_;
  Region<float> terms_;
  Region<float> greatest_;
  Region<float> totals_;
  Region<float> sums_;
  Region<int64_t> row_offsets_;
};

class NativeLaunch : public Launch {
 public:
  NativeLaunch(const Launch& launch, const code::Native& nest) : Launch(launch), nest_(nest) {}
  void Run(int64_t /*task*/, std::byte* /*workspace*/) const { nest_.function(arguments_); }

 private:
  const code::Native& nest_;
};

/// Calls `use` with the launch of a command. Making one allocates nothing.
template <typename Use>
void WithLaunch(const Command& command, int threads, const Use& use) {
  const Launch launch(command, threads);
  const code::Kernel::Nest& nest = static_cast<const Kernel&>(*command.kernel).code->nest;
  if (const auto* loops = std::get_if<code::Loops>(&nest)) return use(LoopsLaunch(launch, *loops));
  if (const auto* gemm = std::get_if<code::Gemm>(&nest)) return use(GemmLaunch(launch, *gemm));
  if (const auto* window = std::get_if<code::Convolution>(&nest))
    return use(ConvolutionLaunch(launch, *window));
  if (const auto* attention = std::get_if<code::Attention>(&nest))
    return use(AttentionLaunch(launch, *attention));
  use(NativeLaunch(launch, std::get<code::Native>(nest)));
}

/// Fills `offsets` with the multiples of `stride`.
inline std::span<const int64_t> EvenOffsets(int64_t* offsets, int64_t count, int64_t stride) {
  for (int64_t i = 0; i < count; ++i) offsets[i] = i * stride;
  return {offsets, offsets + count};
}

/// Rounds up to an odd number of cache lines, so that rows and planes fall in different sets.
inline int64_t Skewed(int64_t floats) { return (CeilDiv(floats, code::kLanes) | 1) * code::kLanes; }

/// For a product whose K is one run.
inline constexpr std::array<int64_t, 1> kOneRun = {0};

}  // namespace radeonml::device::cpu
