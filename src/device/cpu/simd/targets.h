// The instruction sets that Highway compiles for. Include it before any of Highway's headers.
#pragma once

// Register tiles need vectors of a fixed length, and the others add nothing to a neighbour.
#define HWY_DISABLED_TARGETS                                                                    \
  (HWY_SSSE3 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | \
   HWY_RVV)
#define HWY_WANT_AVX3_DL

#include <hwy/targets.h>

#include "device/cpu/simd.h"

namespace radeonml::device::cpu {

void AddElementwise(int64_t target, Simd& simd);
void AddProducts(int64_t target, Simd& simd);

/// The function for `target` in one of Highway's tables. Its own choice is the whole process's.
template <typename Function, size_t kCount>
Function ForTarget(int64_t target, Function const (&table)[kCount]) {
  hwy::ChosenTarget chosen;
  chosen.Update(target);
  return table[kCount == 1 ? 0 : chosen.GetIndex()];
}

}  // namespace radeonml::device::cpu
