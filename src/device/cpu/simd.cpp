#include "device/cpu/simd.h"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/system/system.h"
#include "device/cpu/simd/targets.h"

namespace radeonml::device::cpu {
namespace {

/// From the best to the worst. Highway numbers its targets in that order too.
constexpr std::array<std::pair<std::string_view, int64_t>, 5> kLimits = {
    {{"avx512-vnni", HWY_AVX3_DL},
     {"avx512", HWY_AVX3},
     {"avx2", HWY_AVX2},
     {"sse4", HWY_SSE4},
     {"sse2", HWY_SSE2}}};

int64_t AllowedTargets() {
  const std::string limit = system::Variable("RML_CPU_SIMD");
  if (limit.empty()) return ~int64_t{0};
  const auto* found =
      std::ranges::find_if(kLimits, [&](const auto& entry) { return entry.first == limit; });
  if (found == kLimits.end()) {
    Fail(Status::kBadParameter,
         "RML_CPU_SIMD={:?} names no instruction set: use avx512-vnni, avx512, avx2, sse4 or sse2",
         limit);
  }
  return ~(found->second - 1);
}

Scalar Element(const Operand& operand, DType dtype, int64_t row, int64_t column) {
  return LoadScalar(code::LaneType(dtype), operand.data + row * operand.pitch,
                    operand.repeats ? 0 : column);
}

}  // namespace

Simd ChooseSimd() {
  const int64_t targets =
      (hwy::SupportedTargets() & AllowedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET;
  const int64_t best = targets & -targets;
  const auto* limit =
      std::ranges::find_if(kLimits, [&](const auto& entry) { return entry.second == best; });
  Simd simd{.name = limit != kLimits.end() ? limit->first : hwy::TargetName(best)};
  AddElementwise(best, simd);
  AddProducts(best, simd);
  return simd;
}

void ApplyByElement(const Call& call) {
  using Form = code::Function::Form;
  const auto& [form, op, from, to] = *call.function;
  Expect(form == Form::kPlain || form == Form::kReduceRows, "a vector routine for each fused form");
  const DType lanes = code::LaneType(to);
  for (int64_t row = 0; row < call.rows; ++row) {
    std::byte* result = call.result + row * call.pitch;
    for (int64_t column = 0; column < call.columns; ++column) {
      const Scalar a = Element(call.operands[0], from, row, column);
      if (form == Form::kReduceRows) {
        StoreScalar(lanes, result, 0, ApplyBinary(op, from, LoadScalar(lanes, result, 0), a));
      } else {
        StoreScalar(lanes, result, column,
                    IsUnary(op)
                        ? ApplyUnary(op, from, to, a)
                        : ApplyBinary(op, from, a, Element(call.operands[1], from, row, column)));
      }
    }
  }
}

}  // namespace radeonml::device::cpu
