#include <algorithm>

#include "device/cpu/launches.h"

namespace radeonml::device::cpu {

LoopsLaunch::LoopsLaunch(const Launch& launch, const code::Loops& nest)
    : Launch(launch), nest_(nest) {
  const auto whole = [&](size_t i, int64_t unit) {
    return Partition{Number(nest.extents[i]), Number(nest.extents[i]), 1, unit};
  };
  outer_ = whole(0, 1);
  rows_ = whole(1, 1);
  columns_ = whole(2, code::kLanes);
  // Where each step of a reduction is applied to a block, a small block would take as long as a
  // large one.
  constexpr int64_t kFullBlock = 2048;
  if (columns_.extent > 1) {
    const int64_t blocks = outer_.extent * CeilDiv(rows_.extent * columns_.extent, kFullBlock);
    wanted_tasks_ = std::min(wanted_tasks_, std::max(blocks, threads_));
  }
  const auto refine = [&](Partition& side, int64_t least) {
    side.Refine(CeilDiv(wanted_tasks_, tasks_), least);
    tasks_ = outer_.parts * rows_.parts * columns_.parts;
  };
  // A few rows may be interleaved in memory, as the channels of an image are.
  constexpr int64_t kFewRows = 4;
  constexpr int64_t kWideColumns = 256;
  refine(outer_, 1);
  refine(rows_, kFewRows);
  refine(columns_, kWideColumns);
  refine(rows_, 1);
  refine(columns_, code::kLanes);
}

void LoopsLaunch::Run(int64_t task, std::byte* workspace) const {
  const Range columns = columns_.Take(task);
  const Range rows = rows_.Take(task);
  Evaluate(nest_.program,
           {outer_.Take(task),
            rows,
            columns,
            {0, Number(nest_.inner_extents[0])},
            {0, Number(nest_.inner_extents[1])}},
           std::span<const Array>(), workspace);
}

}  // namespace radeonml::device::cpu
