// A task takes the queries of one head a block at a time. Only that block's scores exist.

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
      score_pitch_(Skewed(keys_)),
      value_pitch_(RoundUp(n_, kLanes)) {
  constexpr int64_t kRowUnit = 6;
  // These three are in elements.
  constexpr int64_t kMostStaged = 1 << 20;
  constexpr int64_t kChunk = 64 << 10;
  constexpr int64_t kNearScores = 64 << 10;
  const int64_t width = channels_ + value_pitch_;
  chunks_ = Partition::Of(keys_, keys_ <= kMostStaged / width ? keys_ : kChunk / width, kLanes);
  key_pitch_ = Skewed(chunks_.length);
  // It takes many queries to pay for staging the keys again.
  const int64_t most_rows = chunks_.parts == 1 ? std::min<int64_t>(kNearScores / keys_, 48)
                                               : std::min<int64_t>(2 * kMostStaged / keys_, 144);
  block_ = std::max<int64_t>(most_rows / kRowUnit, 2) * kRowUnit;
  const int64_t batch = Number(nest.batch);
  queries_ = Partition::Of(Number(nest.queries), Number(nest.queries), kRowUnit);
  queries_.Refine(CeilDiv(wanted_tasks_, batch), block_);
  tasks_ = batch * queries_.parts;

  query_ = Reserve(block_ * channels_);
  key_ = Reserve(channels_ * key_pitch_);
  value_ = Reserve(chunks_.length * value_pitch_);
  scores_ = Reserve(block_ * score_pitch_);
  terms_ = Reserve(nest.weight ? score_pitch_ : 0);
  greatest_ = Reserve(block_);
  totals_ = Reserve(block_);
  sums_ = Reserve(block_ * value_pitch_);
  row_offsets_ = Reserve<int64_t>(block_);
}

void AttentionLaunch::Run(int64_t task, std::byte* workspace) const {
  const Range queries = queries_.Take(task);
  const Range batch{task};
  if (chunks_.parts == 1) {
    StageKeys(batch, {0, keys_}, workspace);
    StageValues(batch, {0, keys_}, workspace);
  }
  for (int64_t i = 0; i < queries.count; i += block_) {
    ThrowIfCancelled();
    Attend(batch, {queries.first + i, std::min(block_, queries.count - i)}, workspace);
  }
}

void AttentionLaunch::StageKeys(Range batch, Range keys, std::byte* workspace) const {
  Evaluate(nest_.key, {batch, {0, channels_}, keys}, {key_.In(workspace), {0, key_pitch_, 1}},
           workspace);
}

void AttentionLaunch::StageValues(Range batch, Range keys, std::byte* workspace) const {
  Evaluate(nest_.value, {batch, keys, {0, n_}}, {value_.In(workspace), {0, value_pitch_, 1}},
           workspace);
}

void AttentionLaunch::Attend(Range batch, Range queries, std::byte* workspace) const {
  const auto rows_of = [&](int64_t pitch) {
    return EvenOffsets(row_offsets_.In(workspace), queries.count, pitch);
  };
  const Array scores{scores_.In(workspace), {0, score_pitch_, 1}};
  const Array greatest{greatest_.In(workspace), {0, 1}};
  const Array totals{totals_.In(workspace), {0, 1}};
  const Box over_keys = {batch, queries, {0, keys_}};

  Evaluate(nest_.query, {batch, queries, {0, channels_}}, {query_.In(workspace), {0, channels_, 1}},
           workspace);
  for (int64_t i = 0; i < chunks_.parts; ++i) {
    const Range keys = chunks_[i];
    if (chunks_.parts > 1) StageKeys(batch, keys, workspace);
    simd_.multiply({.left = query_.In(workspace),
                    .rows = rows_of(channels_),
                    .runs = kOneRun,
                    .run_length = channels_,
                    .right = key_.In(workspace),
                    .panel_stride = kLanes,
                    .step_stride = key_pitch_,
                    .columns = keys.count,
                    .result = scores_.In(workspace) + keys.first,
                    .pitch = score_pitch_});
  }

  Evaluate(nest_.score, over_keys, scores, workspace);
  for (int64_t i = 0; i < queries.count; ++i) {
    float* row = scores_.In(workspace) + i * score_pitch_;
    const auto [most, total] =
        simd_.exponentials(row, keys_, nest_.weight ? terms_.In(workspace) : row);
    greatest_.In(workspace)[i] = most;
    totals_.In(workspace)[i] = total;
  }
  if (nest_.weight)
    Evaluate(*nest_.weight, over_keys, std::array{scores, greatest, totals}, workspace);

  for (int64_t i = 0; i < chunks_.parts; ++i) {
    const Range keys = chunks_[i];
    if (chunks_.parts > 1) StageValues(batch, keys, workspace);
    simd_.multiply({.left = scores_.In(workspace) + keys.first,
                    .rows = rows_of(score_pitch_),
                    .runs = kOneRun,
                    .run_length = keys.count,
                    .right = value_.In(workspace),
                    .panel_stride = kLanes,
                    .step_stride = value_pitch_,
                    .columns = n_,
                    .result = sums_.In(workspace),
                    .pitch = value_pitch_,
                    .accumulates = i > 0});
  }
  const Array sums{sums_.In(workspace), {0, value_pitch_, 1}};
  Evaluate(nest_.epilogue, {batch, queries, {0, n_}}, std::array{sums, greatest, totals},
           workspace);
}

}  // namespace radeonml::device::cpu
