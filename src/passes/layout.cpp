#include "passes/layout.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <unordered_set>

#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::passes {
namespace {

using namespace ir;

std::optional<int> AxisUsing(const Index& at, const Expr& variable) {
  for (int axis = at.Rank() - 1; axis >= 0; --axis) {
    if (at[axis].Uses(variable)) return axis;
  }
  return std::nullopt;
}

std::vector<int> WithMinorAxis(int rank, std::optional<int> minor) {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (minor) std::rotate(order.begin() + *minor, order.begin() + *minor + 1, order.end());
  return order;
}

/// A GEMM writes four neighbouring elements along N at a time, so N should be contiguous.
std::optional<int> AxisOfN(const FusedGroup& group) {
  const Index& columns = group.gemm->n;
  if (columns.empty()) return std::nullopt;
  const auto width = [](const Expr& variable) {
    return variable->extent->symbolic ? 0 : variable->extent.Value().AsInt();
  };
  return AxisUsing(group.at, std::ranges::max(columns | std::views::reverse, {}, width));
}

/// A map follows the first tensor of the highest rank that it reads from another kernel.
std::optional<int> AxisOfOperands(const FusedGroup& group, const Layouts& layouts) {
  std::optional<int> best;
  size_t most_variables = 0;
  for (const Expr& load : group.Loads()) {
    if (IsFolded(Tensor(load->tensor)) || load->free.size() <= most_variables) continue;
    const Expr& minor = load.arg(layouts.Order(Tensor(load->tensor)).back());
    const Index used = UsedBy(minor, group.variables);
    if (used.empty()) continue;
    best = AxisUsing(group.at, used.back());
    most_variables = load->free.size();
  }
  return best;
}

void OrderVariables(FusedGroup& group, const Layouts& layouts) {
  const Index stored = group.at.Picked(layouts.Order(group.result));
  const auto axis = [&](const Expr& variable) { return AxisUsing(stored, variable).value_or(-1); };
  std::ranges::stable_sort(group.gemm ? group.gemm->n : group.variables, {}, axis);
}

/// Transposes each constant, so that `fastest` moves along its last axis.
Expr WithWeightsAlong(const Expr& root, const Expr& fastest) {
  return Rewriter([&](const Expr& expr, Rewriter&) -> std::optional<Expr> {
    if (expr.op() != Op::kLoad || !IsFolded(Tensor(expr->tensor)) || expr->free.size() < 2) {
      return std::nullopt;
    }
    const Tensor weights(expr->tensor);
    const std::optional<int> axis = AxisUsing(IndexOf(expr), fastest);
    if (!axis || weights.shape().From(*axis + 1).Count() == 1) return std::nullopt;
    const std::vector<int> order = WithMinorAxis(weights.Rank(), axis);
    const Tensor transposed = Map(weights.shape().Picked(order), [&](const Index& at) {
      return weights[at.Slice(0, at.Rank() - 1).Inserted(*axis, at.back())];
    });
    return transposed[IndexOf(expr).Picked(order)];
  })(root);
}

/// Transposes the weights that a kernel reads directly, so that its loads coalesce: those of a
/// reduction, such as a depthwise convolution, and those that a GEMM unpacks.
void TransposeWeights(FusedGroup& group) {
  if (group.gemm) {
    Gemm& gemm = *group.gemm;
    if (gemm.n.empty() || !UnpacksWeights(gemm.right)) return;
    gemm.right = WithWeightsAlong(gemm.right, gemm.n.back());
    return;
  }
  const std::vector<Expr> reductions = OuterReductions(group.value);
  if (reductions.empty() || group.variables.empty()) return;
  const Index steps = BoundBy(reductions.front());
  group.value = WithWeightsAlong(
      group.value, IsShared(reductions.front()) ? steps.back() : group.variables.back());
}

}  // namespace

std::vector<int> Layouts::Order(const Tensor& tensor) const {
  const auto minor = minor_.find(tensor.serial());
  return WithMinorAxis(tensor.Rank(),
                       minor == minor_.end() ? std::nullopt : std::optional(minor->second));
}

Expr Layouts::Offset(const Tensor& tensor, const Index& at) const {
  const std::vector<int> order = Order(tensor);
  return Flatten(at.Picked(order), tensor.shape().Picked(order));
}

Expr Layouts::Offset(const Expr& load) const { return Offset(Tensor(load->tensor), IndexOf(load)); }

Layouts ChooseLayouts(std::span<FusedGroup> groups, const TensorPredicate& is_visible) {
  std::unordered_set<uint64_t> row_major;
  std::unordered_map<uint64_t, int> k_axes;  // A GEMM reads its left operand along K.
  for (const FusedGroup& group : groups) {
    if (group.on_host) {
      row_major.insert(group.result.serial());
      for (const Expr& load : group.Loads()) row_major.insert(load->tensor->serial);
    } else if (group.gemm) {
      const auto read_along = [&](const Expr& operand, const Index& k) {
        for (const Expr& load : Loads(operand)) {
          const std::optional<int> axis = AxisUsing(IndexOf(load), k.back());
          if (axis) k_axes.emplace(load->tensor->serial, *axis);
        }
      };
      read_along(group.gemm->left, group.gemm->k);
      if (const auto& attention = group.gemm->attention) {
        read_along(attention->query, attention->channels);
        read_along(attention->key, attention->channels);
      }
    }
  }

  Layouts layouts;
  for (FusedGroup& group : groups) {
    if (group.on_host) continue;
    if (!is_visible(group.result) && !row_major.contains(group.result.serial())) {
      const auto k_axis = k_axes.find(group.result.serial());
      const std::optional<int> axis = k_axis != k_axes.end() ? k_axis->second
                                      : group.gemm           ? AxisOfN(group)
                                                             : AxisOfOperands(group, layouts);
      if (axis) layouts.SetMinorAxis(group.result, *axis);
    }
    OrderVariables(group, layouts);
    TransposeWeights(group);
  }
  return layouts;
}

bool UnpacksWeights(const Expr& operand) {
  return std::ranges::any_of(Operands(operand), [&](const Tensor& tensor) {
    return IsFolded(tensor) && BitWidth(tensor.dtype()) == 8 && BitWidth(operand.dtype()) > 8;
  });
}

bool IsShared(const Expr& reduction) {
  constexpr int64_t kLongestSerial = 64;
  const Size steps = Extents(BoundBy(reduction)).Count();
  return steps.symbolic() || steps > kLongestSerial;
}

bool IsContiguous(const Expr& offset, const Expr& variable) {
  return std::ranges::any_of(Polynomial::Of(offset).terms, [&](const Term& term) {
    return term.coefficient == 1 && term.factors.size() == 1 &&
           term.factors.front().Uses(variable) && term.factors.front().op() != Op::kDiv;
  });
}

}  // namespace radeonml::passes
