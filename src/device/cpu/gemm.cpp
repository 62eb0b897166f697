// A task is a block of the result. Its accumulators stay in the cache until the epilogue has run.

#include <algorithm>

#include "base/cancellation.h"
#include "device/cpu/launches.h"

namespace radeonml::device::cpu {
namespace {

using code::kLanes;
using Format = code::Weights::Format;

/// A multiple of every microkernel's rows, and of every pooling window's.
constexpr int64_t kRowUnit = 12;
constexpr int64_t kMostColumns = 256;
/// So many rows pay for fetching weights from beyond the L2 cache.
constexpr int64_t kRowsForFarWeights = 144;
constexpr int64_t kNearWeights = 24 << 10;
/// With near weights, the accumulators should fit the L1 cache.
constexpr int64_t kNearSums = 6 << 10;

int64_t BitsOf(Format format) {
  return format == Format::kCodes4 ? 4 : format == Format::kCodes8 ? 8 : 16;
}

}  // namespace

GemmLaunch::GemmLaunch(const Launch& launch, const code::Gemm& nest)
    : Launch(launch),
      nest_(nest),
      runs_(Number(nest.runs)),
      run_length_(Number(nest.run_length)),
      is_packed_(nest.weights && nest.weights->format != Format::kWords) {
  const int64_t batch = Number(nest.batch);
  const int64_t m = Number(nest.m);
  const int64_t k = runs_ * run_length_;
  columns_ = Partition::Of(Number(nest.n), kMostColumns, simd_.tile_columns);
  const bool has_near_weights = nest.weights && !is_packed_ && k * columns_.length <= kNearWeights;
  rows_ = Partition::Of(m, has_near_weights ? kNearSums / columns_.length : kRowsForFarWeights,
                        m == 1 ? 1 : kRowUnit);
  const auto refine = [&](Partition& side, int64_t least) {
    side.Refine(CeilDiv(wanted_tasks_, batch * rows_.parts * columns_.parts), least);
  };
  refine(columns_, 4 * kLanes);
  refine(rows_, 2 * kRowUnit);
  refine(columns_, 2 * kLanes);
  tasks_ = batch * rows_.parts * columns_.parts;

  const bool stages_right = !nest.weights || is_packed_;
  const bool is_whole = is_packed_ ? m == 1 : nest.left_in_place && !stages_right;
  chunk_ = RoundUp(is_whole ? k : std::min<int64_t>(k, stages_right ? 256 : 512), kLanes);
  // The padding keeps rows out of each other's sets of the cache.
  left_pitch_ = chunk_ + kLanes;
  right_pitch_ = columns_.length + kLanes;
  row_offsets_ = Reserve<int64_t>(rows_.length);
  left_ = Reserve(nest.left_in_place ? 0 : rows_.length * left_pitch_);
  right_ = Reserve(stages_right && !is_whole ? chunk_ * right_pitch_ : 0);
  sums_ = Reserve(rows_.length * columns_.length);
}

void GemmLaunch::Run(int64_t task, std::byte* workspace) const {
  // A thread takes neighbouring tasks, so each reads its own part of the larger operand.
  Task own{.workspace = workspace};
  if (rows_.extent < columns_.extent) own.rows = rows_.Take(task);
  own.columns = columns_.Take(task);
  if (rows_.extent >= columns_.extent) own.rows = rows_.Take(task);
  own.batch = {task};

  if (nest_.left_in_place) {
    Evaluate(nest_.left, {own.batch, own.rows}, {row_offsets_.In(workspace), {0, 1}}, workspace);
  } else {
    EvenOffsets(row_offsets_.In(workspace), own.rows.count, left_pitch_);
  }
  if (is_packed_ && rows_.extent == 1) {
    MultiplyRow(own);
  } else {
    const int64_t runs_at_once = std::max<int64_t>(chunk_ / run_length_, 1);
    for (int64_t run = 0; run < runs_; run += runs_at_once) {
      for (int64_t step = 0; step < run_length_; step += chunk_) {
        ThrowIfCancelled();
        MultiplyChunk(own, {run, std::min(runs_at_once, runs_ - run)},
                      {step, std::min(chunk_, run_length_ - step)});
      }
    }
  }

  const int64_t window = nest_.window;
  std::array<Array, 4> sums;
  for (int64_t i = 0; i < window; ++i)
    sums.at(i) = {sums_.In(workspace) + i * columns_.length, {0, window * columns_.length, 1}};
  Evaluate(nest_.epilogue,
           {own.batch, {own.rows.first / window, own.rows.count / window}, own.columns}, sums,
           workspace);
}

Panel GemmLaunch::PanelAt(const Task& task, int64_t column) const {
  const code::Weights& weights = *nest_.weights;
  const int64_t number = task.batch.first * CeilDiv(columns_.extent, kLanes) + column / kLanes;
  const int64_t steps = RoundUp(run_length_, code::Weights::kStep);
  Panel panel{weights.format, Pointer<std::byte>(weights.data) +
                                  number * steps * kLanes * BitsOf(weights.format) / 8};
  if (weights.block_length == 0) return panel;
  panel.blocks =
      Pointer(weights.blocks) + number * CeilDiv(steps, weights.block_length) * 2 * kLanes;
  panel.block_length = weights.block_length;
  return panel;
}

void GemmLaunch::MultiplyRow(const Task& task) const {
  float* row = left_.In(task.workspace);
  const int64_t steps = RoundUp(run_length_, code::Weights::kStep);
  Evaluate(nest_.left, {task.batch, {}, {}, {0, run_length_}}, {row, {0, 0, 0, 1}}, task.workspace);
  std::fill(row + run_length_, row + steps, 0.0F);
  for (int64_t column = 0; column < task.columns.count; column += kLanes) {
    simd_.multiply_row(PanelAt(task, task.columns.first + column), row, steps,
                       sums_.In(task.workspace) + column);
  }
}

void GemmLaunch::MultiplyChunk(const Task& task, Range runs, Range steps) const {
  std::byte* const workspace = task.workspace;
  const int64_t first = runs.first * run_length_ + steps.first;
  Product product{.left = left_.In(workspace),
                  .rows = {row_offsets_.In(workspace), static_cast<size_t>(task.rows.count)},
                  .runs = kOneRun,
                  .run_length = runs.count * steps.count,
                  .right = right_.In(workspace),
                  .columns = task.columns.count,
                  .result = sums_.In(workspace),
                  .pitch = columns_.length,
                  .accumulates = first != 0};
  if (nest_.left_in_place) {
    product.left = Pointer(*nest_.left_in_place) + first;
  } else {
    Evaluate(nest_.left, {task.batch, task.rows, runs, steps},
             {left_.In(workspace), {0, left_pitch_, steps.count, 1}}, workspace);
  }

  if (!nest_.weights) {
    Evaluate(nest_.right, {task.batch, task.columns, runs, steps},
             {right_.In(workspace), {0, 1, steps.count * right_pitch_, right_pitch_}}, workspace);
    product.panel_stride = kLanes;
    product.step_stride = right_pitch_;
    return simd_.multiply(product);
  }
  if (!is_packed_) {
    const int64_t panel =
        task.batch.first * CeilDiv(columns_.extent, kLanes) + task.columns.first / kLanes;
    product.panel_stride = runs_ * run_length_ * kLanes;
    product.right = Pointer(nest_.weights->data) + panel * product.panel_stride + first * kLanes;
    return (nest_.is_of_bytes ? simd_.multiply_bytes : simd_.multiply)(product);
  }
  // One tile's weights at a time, which are still in the L1 cache when they are multiplied.
  product.panel_stride = chunk_ * kLanes;
  for (int64_t column = 0; column < task.columns.count; column += simd_.tile_columns) {
    product.columns = std::min<int64_t>(simd_.tile_columns, task.columns.count - column);
    for (int64_t i = 0; i < product.columns; i += kLanes) {
      simd_.unpack(PanelAt(task, task.columns.first + column + i), first,
                   RoundUp(steps.count, code::Weights::kStep), right_.In(workspace) + i * chunk_);
    }
    product.result = sums_.In(workspace) + column;
    simd_.multiply(product);
  }
}

}  // namespace radeonml::device::cpu
