#include "codegen/cpu/weights.h"

#include <algorithm>
#include <array>

#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;
using Format = code::Weights::Format;

/// The tensor [batch][panel][`middle`][column] of `element(middle)`, which is an expression of the
/// GEMM's batch and N. The columns past the end are 0.
Tensor InPanels(const passes::Gemm& gemm, const Shape& middle, const IndexFunction& element) {
  const Size n = Extents(gemm.n).Count();
  const Shape panels = {Extents(gemm.batch).Count(), CeilDiv(n, code::kLanes)};
  return Map(panels.Joined(middle).Joined({code::kLanes}), [&](const Index& at) {
    const Expr column = at[1] * code::kLanes + at.back();
    const Index place =
        Unflatten(at[0], Extents(gemm.batch)).Joined(Unflatten(column, Extents(gemm.n)));
    return If(column < n,
              Substitute(element(at.Slice(2, at.Rank() - 1)), gemm.batch.Joined(gemm.n), place), 0);
  });
}

/// `value` at a position along the flattened K, or 0 past its end.
Expr AtStep(const passes::Gemm& gemm, const Expr& value, const Expr& step) {
  return If(step < Extents(gemm.k).Count(),
            Substitute(value, gemm.k, Unflatten(step, Extents(gemm.k))), 0);
}

Size PaddedK(const passes::Gemm& gemm) {
  return CeilDiv(Extents(gemm.k).Count(), code::Weights::kStep) * code::Weights::kStep;
}

/// (code - zero) * scale, where `zero` and `scale` stay the same over each block of K.
struct Quantized {
  Expr code;
  Expr zero;
  Expr scale;
  int bits = 0;
  int64_t block_length = 0;
};

std::optional<Quantized> QuantizedOf(const passes::Gemm& gemm) {
  Expr weight = gemm.right;
  while (KeepsValue(weight)) weight = Expr(weight.arg(0));
  if (gemm.k.size() != 1 || weight.op() != Op::kMul || weight.arg(0).op() != Op::kSub ||
      weight.arg(0).arg(0).op() != Op::kCast) {
    return std::nullopt;
  }
  Quantized parts{weight.arg(0).arg(0).arg(0), weight.arg(0).arg(1), weight.arg(1)};
  if (parts.code.op() != Op::kAnd || !parts.code.arg(1).IsLiteral()) return std::nullopt;
  const uint64_t largest = parts.code.arg(1).Value().bits;
  parts.bits = largest < 16 ? 4 : 8;

  const Expr& k = gemm.k.front();
  const Expr both = parts.zero + parts.scale;
  const std::vector<Expr> blocks = Find(parts.scale, [&](const Expr& x) {
    return x.op() == Op::kDiv && x.arg(0).Is(k) && x.arg(1).IsLiteral();
  });
  const Size length = blocks.empty() ? PaddedK(gemm) : Size(blocks.front().arg(1));
  const Expr inside = Variable(length);
  const Expr step = Variable(CeilDiv(Size(k->extent), length)) * length + inside;
  parts.block_length = length.value();
  const bool suits = largest < 256 && length % code::Weights::kStep == 0 &&
                     !Substitute(both, {k}, {step}).Uses(inside);
  return suits ? std::optional(parts) : std::nullopt;
}

code::Weights PackCodes(const passes::Gemm& gemm, const Quantized& parts, Context& context) {
  const int per_word = 32 / parts.bits;
  const Tensor words = InPanels(gemm, {PaddedK(gemm) / per_word}, [&](const Index& at) {
    Expr word = Literal(DType::kUInt32, 0);
    for (int i = 0; i < per_word; ++i) {
      const Expr code = Cast(AtStep(gemm, parts.code, at[0] * per_word + i), DType::kUInt32);
      word = Binary(Op::kOr, word, Binary(Op::kShl, code, i * parts.bits));
    }
    return word;
  });
  const Tensor blocks =
      InPanels(gemm, {CeilDiv(PaddedK(gemm), parts.block_length), 2}, [&](const Index& at) {
        return AtStep(gemm, Select(at[1] == 0, parts.zero, parts.scale),
                      at[0] * parts.block_length);
      });
  return {parts.bits == 4 ? Format::kCodes4 : Format::kCodes8, context.PointerTo(words),
          context.PointerTo(blocks), parts.block_length};
}

bool IsNarrowed(const Expr& operand, const passes::Gemm& gemm, const Target& target) {
  return target.float16_operands && operand.dtype() != gemm.accumulators.front().dtype();
}

}  // namespace

bool HasMicrokernel(const passes::Gemm& gemm) {
  return gemm.is_of_bytes || ComputeType(gemm.right.dtype()) == DType::kFloat32;
}

Expr AsOperand(const Expr& operand, const passes::Gemm& gemm, const Target& target) {
  return Widen(IsNarrowed(operand, gemm, target) ? Rounded(operand) : operand);
}

bool IsWeight(const Expr& value, const Index& variables) {
  return !Extents(variables).symbolic() && !value->symbolic && !Raises(value) &&
         UsedBy(value, variables).size() == value->free.size() &&
         std::ranges::all_of(Operands(value), passes::IsFolded);
}

Tensor PackWords(const passes::Gemm& gemm, const Target& target) {
  const Expr right = AsOperand(gemm.right, gemm, target);
  return InPanels(gemm, Extents(gemm.k),
                  [&](const Index& k) { return Substitute(right, gemm.k, k); });
}

Tensor Transformed(const Tensor& words) {
  constexpr std::array<std::array<double, 3>, 6> kG = {{{1.0 / 4, 0, 0},
                                                        {-1.0 / 6, -1.0 / 6, -1.0 / 6},
                                                        {-1.0 / 6, 1.0 / 6, -1.0 / 6},
                                                        {1.0 / 24, 1.0 / 12, 1.0 / 6},
                                                        {1.0 / 24, -1.0 / 12, 1.0 / 6},
                                                        {0, 0, 1}}};
  std::vector<double> products;
  for (size_t point = 0; point < 36; ++point) {
    for (size_t tap = 0; tap < 9; ++tap)
      products.push_back(kG.at(point / 6).at(tap / 3) * kG.at(point % 6).at(tap % 3));
  }
  const Tensor factors = Constant(HostTensor::FromFloats(DType::kFloat32, {36, 9}, products));
  return Map(words.shape().Spliced(2, 2, {36}), [&](const Index& at) {
    return Reduce(Op::kAdd, {9}, [&](const Index& tap) {
      return words[at.Spliced(2, 1, Unflatten(tap[0], {3, 3}))] * factors[{at[2], tap[0]}];
    });
  });
}

std::optional<code::Weights> PackWeights(const passes::Gemm& gemm, Context& context) {
  const Expr& right = gemm.right;
  if (!IsWeight(right, gemm.batch.Joined(gemm.n).Joined(gemm.k))) return std::nullopt;
  const bool is_narrowed = IsNarrowed(right, gemm, context.target());
  if (passes::UnpacksWeights(right)) {
    const std::optional<Quantized> parts = is_narrowed ? std::nullopt : QuantizedOf(gemm);
    return parts ? std::optional(PackCodes(gemm, *parts, context)) : std::nullopt;
  }
  if (BitWidth(right.dtype()) != 16 || !(is_narrowed || Rounded(right).Is(right))) {
    return code::Weights{Format::kWords, context.PointerTo(PackWords(gemm, context.target()))};
  }
  const Tensor halves =
      InPanels(gemm, {PaddedK(gemm)}, [&](const Index& k) { return AtStep(gemm, right, k[0]); });
  return code::Weights{right.dtype() == DType::kFloat16 ? Format::kFloat16 : Format::kBFloat16,
                       context.PointerTo(halves)};
}

}  // namespace radeonml::codegen::cpu
