#pragma once

#include "codegen/gemm/writer.h"

namespace radeonml::codegen {

using GemmFamily = Family<Gemm, GemmWriter>;
extern const GemmFamily kGemmLanes, kGemmTiled, kGemmCoopmat, kGemmMma;
extern const GemmFamily kHaloCoopmat, kHaloMma;
extern const GemmFamily kSplitKTiled, kSplitKCoopmat, kSplitKMma;
extern const GemmFamily kAttentionLanes, kAttentionTiled, kAttentionCoopmat, kAttentionMma;

/// A fused group without a GEMM: loops over its rows, with reductions and inner loops in each.
struct LoopNest {
  LoopNest(const passes::FusedGroup& fused, const passes::Layouts& layouts, const Target& target);

  const passes::FusedGroup& group;
  ir::Index outer;  ///< The variables that the reductions use; all of them if there is none.
  ir::Index inner;
  int threads_per_row = 1;
};

struct LoopWriter : Writer {
  const LoopNest& nest;
};

extern const Family<LoopNest, LoopWriter> kMap, kRows;

}  // namespace radeonml::codegen
