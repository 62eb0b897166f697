#include <algorithm>

#include "ir/traverse.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

/// A batched GEMM with a smaller N, such as a depthwise convolution, reuses too little data for
/// tiles to pay.
constexpr int64_t kSmallestN = 4;
/// A longer reduction is cut into parts, so that the whole device works on it, and rounding errors
/// pile up over short runs only.
constexpr int64_t kLongestReduction = 1 << 16;
constexpr int64_t kPartLength = 1 << 12;

Expr AsReduction(const Expr& dot) {
  return Reduce(Op::kAdd, Extents(BoundBy(dot)), [&](const Index& k) {
    const Expr term = Cast(dot.arg(0), dot.dtype()) * Cast(dot.arg(1), dot.dtype());
    return Substitute(term, BoundBy(dot), k);
  });
}

/// As a GEMM, it shares its packed weights with the same product of more rows.
bool IsRowByWeights(const Work& work) {
  const Expr& weights = work.body.arg(1);
  const Index columns = UsedBy(weights, work.tensor->variables);
  const Size n = Extents(columns).Count();
  return UsedBy(work.body.arg(0), work.tensor->variables).empty() && !n.symbolic() &&
         n >= kSmallestN && !weights->symbolic && std::ranges::all_of(Operands(weights), IsFolded);
}

/// Appends the map of partial results to `worklist`, and returns the reduction of those.
Expr InParts(const Expr& reduction, const Work& work, Worklist& worklist) {
  const Shape domain = Extents(BoundBy(reduction));
  const Index outer = UsedBy(reduction, work.tensor->variables);
  const Size parts = CeilDiv(domain.Count(), kPartLength);
  const Op combiner = reduction->combiner;

  const Tensor partial = Map(Extents(outer).Joined({parts}), [&](const Index& at) {
    return Reduce(combiner, {kPartLength}, [&](const Index& k) {
      const Expr step = at.back() * kPartLength + k[0];
      const Expr term =
          Widen(Substitute(reduction.arg(0), outer.Joined(BoundBy(reduction)),
                           at.Slice(0, outer.Rank()).Joined(Unflatten(step, domain))));
      return If(step < domain.Count(), term,
                Literal(term.dtype(), Identity(combiner, term.dtype())));
    });
  });
  worklist.push_back({partial, partial->body, work.origin});
  const auto part = [&](const Index& k) { return partial[outer.Joined(k)]; };
  return Narrow(Reduce(combiner, {parts}, part), reduction.dtype());
}

/// Into how many parts to cut the K of a GEMM whose few outputs would leave most of a GPU idle.
int64_t PartsOfK(const Work& work) {
  constexpr int64_t kFewOutputs = 32 * 16 * 16;  // The smallest tiles, on 32 multiprocessors.
  constexpr int64_t kMostParts = 8;
  constexpr int64_t kShortestPart = 1024;  // A workgroup shares out a part among its threads too.
  constexpr int64_t kStage = 32;
  const Shape depth = Extents(BoundBy(work.body));
  if (work.tensor.shape().symbolic() || depth.symbolic() || !IsFloat(work.body.dtype()) ||
      work.tensor.shape().Count() > kFewOutputs) {
    return 1;
  }
  int64_t parts = kMostParts;
  while (parts > 1 &&
         (depth.back() % (parts * kStage) != 0 || depth.Count() < parts * kShortestPart)) {
    parts /= 2;
  }
  return parts;
}

/// Split-K across workgroups. Appends the batch of GEMMs to `worklist`, and returns their sum.
Expr SplitAlongK(const Work& work, int64_t parts, Worklist& worklist) {
  const Index& variables = work.tensor->variables;
  const Index depth = BoundBy(work.body);
  const Size length = Extents(depth).back() / parts;
  const Tensor partial = Map(work.tensor.shape().Inserted(0, parts), [&](const Index& at) {
    const auto side = [&](int operand) {
      return [&, operand](const Index& k) {
        return Substitute(work.body.arg(operand), variables.Joined(depth),
                          at.From(1).Joined(k.With(k.Rank() - 1, at[0] * length + k.back())));
      };
    };
    return Widen(Dot(Extents(depth).With(depth.Rank() - 1, length), side(0), side(1)));
  });
  worklist.push_back({partial, partial->body, work.origin});
  const auto part = [&](const Index& k) { return partial[k.Joined(variables)]; };
  return Narrow(Reduce(Op::kAdd, {parts}, part), work.body.dtype());
}

}  // namespace

bool IsThin(const Expr& dot, const Index& variables) {
  Index m;
  Index n;
  bool has_batch = false;
  for (const Expr& variable : UsedBy(dot, variables)) {
    const bool is_left = dot.arg(0).Uses(variable);
    const bool is_right = dot.arg(1).Uses(variable);
    has_batch |= is_left && is_right;
    if (is_left != is_right) (is_left ? m : n).push_back(variable);
  }
  const Size width = Extents(n).Count();
  return m.empty() || n.empty() || (has_batch && !width.symbolic() && width < kSmallestN);
}

void ShapeReductions(Worklist& worklist, const Arithmetic& arithmetic) {
  Worklist shaped;
  for (Work& work : worklist) {
    const bool is_gemm = !work.IsDecided() && !work.attention && work.body.op() == Op::kDot;
    if (is_gemm && IsThin(work.body, work.tensor->variables)) {
      if (!arithmetic.is_cpu || !IsRowByWeights(work)) work.body = AsReduction(work.body);
    } else if (is_gemm && !arithmetic.is_cpu) {
      if (const int64_t parts = PartsOfK(work); parts > 1)
        work.body = SplitAlongK(work, parts, shaped);
    }
    for (const Expr& reduction : OuterReductions(work.body)) {
      if (work.IsDecided() || Extents(BoundBy(reduction)).Count() <= kLongestReduction) continue;
      const Expr replacement = InParts(reduction, work, shaped);
      work.body = Replaced(work.body, reduction, replacement);
    }
    shaped.push_back(std::move(work));
  }
  worklist = std::move(shaped);
}

}  // namespace radeonml::passes
