// A byte less its zero point needs nine bits. So only the middle of its type is subtracted from the
// left operand, and the rest of its zero point, times the sum of a column's weights, is subtracted
// from the accumulators.

#include "passes/bytes.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "ir/interpreter.h"
#include "ir/traverse.h"

namespace radeonml::passes {
namespace {

using namespace ir;

constexpr int kWord = 4;  // In bytes.

/// `If(is_inside, byte - zero, 0)`, in int32.
struct Centred {
  Expr is_inside;
  Expr byte;
  Expr zero;

  int Middle() const { return byte.dtype() == DType::kUInt8 ? 128 : 0; }
};

bool IsWidenedByte(const Expr& x) { return x.op() == Op::kCast && IsByte(x.arg(0).dtype()); }

std::optional<Centred> CentredOf(const Expr& side) {
  const Expr nothing = Literal(DType::kInt32, 0);
  const bool is_padded = side.op() == Op::kIf && side.arg(2).Is(nothing);
  const Expr& value = is_padded ? side.arg(1) : side;
  const bool has_zero = value.op() == Op::kSub;
  const Expr& wide = has_zero ? value.arg(0) : value;
  if (!IsWidenedByte(wide)) return std::nullopt;
  const Centred centred{is_padded ? side.arg(0) : Bool(true), wide.arg(0),
                        has_zero ? value.arg(1) : nothing};
  // The padding becomes the zero point, which must therefore be a byte of the same kind.
  const Expr& zero = centred.zero;
  const DType kind = centred.byte.dtype();
  const bool fits = zero.IsLiteral() ? zero.Is(Cast(Cast(zero, kind), DType::kInt32))
                                     : IsWidenedByte(zero) && zero.arg(0).dtype() == kind;
  return fits ? std::optional(centred) : std::nullopt;
}

/// Inlines the constants that were widened from bytes, which exposes the bytes.
Expr Unfolded(const Expr& weight) {
  return Rewriter([](const Expr& x, Rewriter& rewrite) -> std::optional<Expr> {
    if (x.op() != Op::kLoad) return std::nullopt;
    const Tensor tensor(x->tensor);
    const bool is_widened = x.dtype() == DType::kInt32 && tensor->IsMap() &&
                            std::ranges::all_of(tensor->operands, [](const Tensor& operand) {
                              return BitWidth(operand.dtype()) == 8;
                            });
    return is_widened ? tensor.Inlined(rewrite(IndexOf(x))) : x;
  })(weight);
}

/// Whether every weight fits an int8, since each zero point is the middle of its type.
bool IsSymmetric(const Centred& weight) {
  if (weight.zero.IsLiteral()) return weight.zero.Value().AsInt() == weight.Middle();
  if (weight.zero.arg(0).op() != Op::kLoad) return false;
  return std::ranges::all_of(Interpret(Tensor(weight.zero.arg(0)->tensor)).ToFloats(),
                             [&](double zero) { return zero == weight.Middle(); });
}

/// Packs four bytes, each less `origin`, into an int32. The first is lowest.
Expr Word(int origin, const std::function<Expr(int i)>& byte) {
  Expr word;
  for (int i = 0; i < kWord; ++i) {
    const Expr bits = Cast(Cast(byte(i), DType::kUInt8), DType::kUInt32);
    word = i == 0 ? bits : Binary(Op::kOr, word, Binary(Op::kShl, bits, 8 * i));
  }
  return Bitcast(origin == 0 ? word : Binary(Op::kXor, word, 0x80808080U), DType::kInt32);
}

/// The same values from a tensor of their own, which the host computes.
Expr Tabulated(const Expr& value, const Index& variables) {
  const Index used = UsedBy(value, variables);
  return Map(Extents(used), [&](const Index& at) { return Substitute(value, used, at); })[used];
}

void Pack(FusedGroup& group, const Centred& left, const Centred& right, bool is_left_unsigned) {
  Gemm& gemm = *group.gemm;
  const Index depth = gemm.k;
  const Size run(depth.back()->extent);
  gemm.k.back() = Variable(CeilDiv(run, kWord));
  const auto channel = [&](int i) { return gemm.k.back() * kWord + i; };
  const auto at = [&](const Centred& side, int i) {
    return Substitute(side.byte, {depth.back()}, {Min(channel(i), run - 1)});
  };

  const auto padding = [&](int /*i*/) { return Cast(left.zero, left.byte.dtype()); };
  const int origin = left.Middle() - (is_left_unsigned ? 128 : 0);
  gemm.left =
      If(left.is_inside, Word(origin, [&](int i) { return at(left, i); }), Word(origin, padding));
  const Expr weights = Word(right.Middle(), [&](int i) {
    return Select(channel(i) < run, at(right, i), right.Middle());
  });
  const Index columns = gemm.batch.Joined(gemm.n);
  gemm.right = Tabulated(weights, columns.Joined(gemm.k));
  gemm.is_of_bytes = true;

  const Expr offset = left.zero - origin;
  if (offset.Is(Literal(DType::kInt32, 0))) return;
  const Expr total = Reduce(Op::kAdd, Extents(depth), [&](const Index& k) {
    return Cast(Substitute(right.byte, depth, k), DType::kInt32) - right.Middle();
  });
  const Expr excess = offset * Tabulated(total, columns);
  const Index accumulators(gemm.accumulators.begin(), gemm.accumulators.end());
  Index exact;
  for (const Expr& sum : accumulators) exact.push_back(sum - excess);
  group.value = Substitute(group.value, accumulators, exact);
}

}  // namespace

bool CanPackBytes(const Expr& left, const Expr& right, const Index& depth) {
  if (right.dtype() != DType::kInt32 || right->symbolic ||
      !std::ranges::all_of(Operands(right), IsFolded) || Extents(depth).symbolic() ||
      Extents(depth).back() <= kWord) {
    return false;
  }
  const std::optional<Centred> values = CentredOf(left);
  const std::optional<Centred> weights = CentredOf(Unfolded(right));
  return values && weights && weights->is_inside.IsLiteral() && IsSymmetric(*weights) &&
         !values->is_inside.Uses(depth.back()) && UsedBy(values->zero, depth).empty();
}

void PackBytes(std::span<FusedGroup> groups, const Arithmetic& arithmetic) {
  for (FusedGroup& group : groups) {
    if (!group.gemm || !CanPackBytes(group.gemm->left, group.gemm->right, group.gemm->k)) continue;
    const Gemm& gemm = *group.gemm;
    const Centred left = *CentredOf(gemm.left);
    if (!Extents(gemm.batch.Joined(gemm.n)).symbolic() && UsedBy(left.zero, gemm.window).empty()) {
      Pack(group, left, *CentredOf(Unfolded(gemm.right)), arithmetic.is_cpu);
    }
  }
}

}  // namespace radeonml::passes
