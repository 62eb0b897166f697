// A QDQ model dequantises both operands of a GEMM, each to (byte - zero) * scale. Where the scales
// do not vary along K, they can be applied to the sum, and the GEMM multiplies the bytes.

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <vector>

#include "ir/traverse.h"
#include "passes/bytes.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

/// No sum of so many products of bytes overflows an int32.
constexpr int64_t kLongestDepth = 1 << 16;

struct Scaled {
  Expr steps;  ///< An int32.
  Expr scale;
};

/// It looks through padding, and through a few of the maps that `is_open` accepts.
std::optional<Scaled> ScaledOf(const Expr& operand, const TensorPredicate& is_open, int views = 4) {
  if (operand.op() == Op::kLoad && is_open(Tensor(operand->tensor)) && views > 0 &&
      !Raises(operand)) {
    return ScaledOf(Tensor(operand->tensor).Inlined(IndexOf(operand)), is_open, views - 1);
  }
  if (operand.op() == Op::kIf && operand.arg(2).Is(Literal(DType::kFloat32, 0))) {
    std::optional<Scaled> inside = ScaledOf(operand.arg(1), is_open, views);
    if (!inside) return std::nullopt;
    // A scale that moves with the padding could be loaded out of range.
    const std::vector<uint64_t>& moving = inside->scale->free;
    if (std::ranges::find_first_of(moving, operand.arg(0)->free) != moving.end()) return {};
    return Scaled{If(operand.arg(0), inside->steps, 0), inside->scale};
  }
  for (size_t i = 0; operand.op() == Op::kMul && i < 2; ++i) {
    const Expr& factor = operand.arg(i);
    if (factor.op() == Op::kCast && factor.arg(0).dtype() == DType::kInt32) {
      return Scaled{factor.arg(0), operand.arg(1 - i)};
    }
  }
  return std::nullopt;
}

/// Appends the GEMM of bytes to `worklist`, and returns what `work` then computes from it.
std::optional<Expr> FromBytes(const Work& work, const TensorPredicate& is_open,
                              Worklist& worklist) {
  const Expr& dot = work.body;
  const Index& variables = work.tensor->variables;
  if (work.IsDecided() || work.attention || dot.op() != Op::kDot ||
      dot.arg(0).dtype() != DType::kFloat32 || dot.arg(1)->symbolic) {
    return std::nullopt;
  }
  const Index depth = BoundBy(dot);
  const std::optional<Scaled> right = ScaledOf(dot.arg(1), is_open);
  const std::optional<Scaled> left = right ? ScaledOf(dot.arg(0), is_open) : std::nullopt;
  if (!left || !UsedBy(left->scale * right->scale, depth).empty() ||
      !CanPackBytes(left->steps, right->steps, depth) || Extents(depth).Count() > kLongestDepth ||
      IsThin(dot, variables)) {
    return std::nullopt;
  }
  const Tensor sums = Map(work.tensor.shape(), [&](const Index& at) {
    const auto side = [&](const Expr& steps) {
      return
          [&](const Index& k) { return Substitute(steps, variables.Joined(depth), at.Joined(k)); };
    };
    return Dot(Extents(depth), side(left->steps), side(right->steps));
  });
  worklist.push_back({sums, sums->body, work.origin});
  return Cast(sums[variables], DType::kFloat32) * left->scale * right->scale;
}

}  // namespace

void DeferDequantization(Worklist& worklist) {
  // What an earlier segment has computed is in memory, but its operands may no longer be.
  std::unordered_set<uint64_t> pending;
  for (const Work& work : worklist) {
    if (!work.IsDecided() && !work.tensor->is_stored) pending.insert(work.tensor.serial());
  }
  const auto is_open = [&](const Tensor& tensor) {
    return pending.contains(tensor.serial()) || (tensor->IsMap() && IsFolded(tensor));
  };
  Worklist changed;
  for (Work& work : worklist) {
    if (const std::optional<Expr> body = FromBytes(work, is_open, changed)) work.body = *body;
    changed.push_back(std::move(work));
  }
  worklist = std::move(changed);
}

}  // namespace radeonml::passes
