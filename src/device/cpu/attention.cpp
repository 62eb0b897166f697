// A task stages the keys and values of one head, and then takes its queries a block at a time. Only
// that block's scores exist.

#include <algorithm>

#include "base/cancellation.h"
#include "device/cpu/launches.h"

namespace radeonml::device::cpu {

using code::kLanes;

AttentionLaunch::AttentionLaunch(const Launch& launch, const code::Attention& nest)
    : Launch(launch),
      nest_(nest),
      keys_(Number(nest.keys)),
      channels_(Number(nest.channels)),
      n_(Number(nest.n)),
      key_pitch_((CeilDiv(keys_, kLanes) | 1) * kLanes),
      value_pitch_(RoundUp(n_, kLanes)) {
  constexpr int64_t kRowUnit = 6;
  constexpr int64_t kMostScores = 64 << 10;
  block_ = std::clamp<int64_t>(kMostScores / keys_ / kRowUnit, 2, 8) * kRowUnit;
  const int64_t batch = Number(nest.batch);
  queries_ = Partition::Of(Number(nest.queries), Number(nest.queries), kRowUnit);
  queries_.Refine(CeilDiv(wanted_tasks_, batch), block_);
  tasks_ = batch * queries_.parts;

  query_ = Reserve(block_ * channels_);
  key_ = Reserve(CheckedMul(channels_, key_pitch_));
  value_ = Reserve(CheckedMul(keys_, value_pitch_));
  scores_ = Reserve(block_ * key_pitch_);
  terms_ = Reserve(nest.weight ? key_pitch_ : 0);
  greatest_ = Reserve(block_);
  totals_ = Reserve(block_);
  sums_ = Reserve(block_ * value_pitch_);
  row_offsets_ = Reserve<int64_t>(block_);
}

void AttentionLaunch::Run(int64_t task, std::byte* workspace) const {
  const Range queries = queries_.Take(task);
  const Range batch{task};
  Evaluate(nest_.key, {batch, {0, channels_}, {0, keys_}}, {key_.In(workspace), {0, key_pitch_, 1}},
           workspace);
  Evaluate(nest_.value, {batch, {0, keys_}, {0, n_}}, {value_.In(workspace), {0, value_pitch_, 1}},
           workspace);
  for (int64_t i = 0; i < queries.count; i += block_) {
    ThrowIfCancelled();
    Attend(batch, {queries.first + i, std::min(block_, queries.count - i)}, workspace);
  }
}

void AttentionLaunch::Attend(Range batch, Range queries, std::byte* workspace) const {
  const auto multiply = [&](const Array& left, int64_t steps, const float* right, int64_t columns,
                            const Array& result) {
    simd_.multiply({.left = static_cast<float*>(left.data),
                    .rows = EvenOffsets(row_offsets_.In(workspace), queries.count, left.strides[1]),
                    .runs = kOneRun,
                    .run_length = steps,
                    .right = right,
                    .panel_stride = kLanes,
                    .step_stride = result.strides[1],
                    .columns = columns,
                    .result = static_cast<float*>(result.data),
                    .pitch = result.strides[1]});
  };
  const Array query{query_.In(workspace), {0, channels_, 1}};
  const Array scores{scores_.In(workspace), {0, key_pitch_, 1}};
  const Array sums{sums_.In(workspace), {0, value_pitch_, 1}};
  const Array greatest{greatest_.In(workspace), {0, 1}};
  const Array totals{totals_.In(workspace), {0, 1}};
  const Box over_keys = {batch, queries, {0, keys_}};

  Evaluate(nest_.query, {batch, queries, {0, channels_}}, query, workspace);
  multiply(query, channels_, key_.In(workspace), keys_, scores);
  Evaluate(nest_.score, over_keys, scores, workspace);
  for (int64_t i = 0; i < queries.count; ++i) {
    float* row = scores_.In(workspace) + i * key_pitch_;
    const auto [most, total] =
        simd_.exponentials(row, keys_, nest_.weight ? terms_.In(workspace) : row);
    greatest_.In(workspace)[i] = most;
    totals_.In(workspace)[i] = total;
  }
  if (nest_.weight)
    Evaluate(*nest_.weight, over_keys, std::array{scores, greatest, totals}, workspace);
  multiply(scores, keys_, value_.In(workspace), n_, sums);
  Evaluate(nest_.epilogue, {batch, queries, {0, n_}}, std::array{sums, greatest, totals},
           workspace);
}

}  // namespace radeonml::device::cpu
