#include <algorithm>
#include <utility>

#include "ir/bounds.h"
#include "ir/guards.h"
#include "ir/rounding.h"
#include "ir/traverse.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

/// Every schedule gives a thread at least this many consecutive positions along M.
constexpr size_t kLargestWindow = 4;

std::vector<Expr> LoadsFrom(const Tensor& tensor, const Expr& expr) {
  std::vector<Expr> loads = Loads(expr);
  std::erase_if(loads, [&](const Expr& load) { return load->tensor->serial != tensor.serial(); });
  return loads;
}

/// Where the index into the GEMM has `x / k` or `x % k`, makes those two the variables.
bool SplitOneVariable(const Tensor& dot, FusedGroup& group) {
  const std::vector<Expr> divisions = Find(LoadsFrom(dot, group.value).front(), [](const Expr& x) {
    return (x.op() == Op::kDiv || x.op() == Op::kRem) && x.arg(0).op() == Op::kVariable &&
           x.arg(1).IsLiteral();
  });
  if (divisions.empty()) return false;
  const Expr& whole = divisions.front().arg(0);
  const Size extent(whole->extent);
  const Size divisor(divisions.front().arg(1));
  const Index parts = Variables({CeilDiv(extent, divisor), divisor});
  const Expr joined = parts[0] * divisor + parts[1];

  const auto position =
      std::ranges::find(group.variables, whole.id(), &Expr::id) - group.variables.begin();
  group.variables = group.variables.Spliced(static_cast<int>(position), 1, parts);
  Rewriter substitute = Substitution({whole}, {joined});
  group.at = substitute(group.at);
  group.guard = substitute(group.guard) && joined < extent;
  group.value = substitute(group.value);
  return true;
}

/// Loads that differ by constants and fill a box.
struct Window {
  Index corner;
  Dims extents;

  static std::optional<Window> Of(const std::vector<Expr>& loads) {
    Window window;
    for (size_t axis = 0; axis < loads.front()->args.size(); ++axis) {
      Dims offsets;
      for (const Expr& load : loads) {
        const Expr offset = load.arg(axis) - loads.front().arg(axis);
        if (!offset.IsLiteral() || load.arg(axis)->reads) return std::nullopt;
        offsets.push_back(offset.Value().AsInt());
      }
      const auto [low, high] = std::ranges::minmax(offsets);
      window.corner.push_back(loads.front().arg(axis) + low);
      window.extents.push_back(high - low + 1);
    }
    if (std::cmp_not_equal(ElementCount(window.extents), loads.size())) return std::nullopt;
    return window;
  }

  int64_t PositionOf(const Expr& load) const {
    Index offsets;
    for (int axis = 0; axis < corner.Rank(); ++axis) {
      offsets.push_back(load.arg(axis) - corner[axis]);
    }
    return Flatten(offsets, Shape::Of(extents)).Value().AsInt();
  }
};

/// The list of `gemm` that a variable belongs in, if it moves along that axis of `dot`.
Index* RoleOf(const Tensor& dot, int axis, Gemm& gemm) {
  const Expr& variable = dot->variables[axis];
  if (!dot->body.arg(1).Uses(variable)) return &gemm.m;
  return dot->body.arg(0).Uses(variable) ? &gemm.batch : &gemm.n;
}

bool AssignRoles(const Tensor& dot, const Index& at, const Index& variables, Gemm& gemm) {
  for (const Expr& variable : variables) {
    if (variable.IsLiteral()) continue;
    Index* role = nullptr;
    for (int axis = 0; axis < at.Rank(); ++axis) {
      if (!at[axis].Uses(variable)) continue;
      if (role != nullptr && role != RoleOf(dot, axis, gemm)) return false;
      role = RoleOf(dot, axis, gemm);
    }
    if (role == nullptr) return false;
    role->push_back(variable);
  }
  return true;
}

bool MayOvershoot(const Expr& index, const Size& extent) {
  Bounds bounds;
  return Holds(bounds.Lower(index) < 0 || bounds.Upper(index) >= Amount(extent));
}

}  // namespace

std::optional<FusedGroup> FuseGemm(const Work& work, FusedGroup consumer) {
  const Tensor& dot = work.tensor;
  std::vector<Expr> loads = LoadsFrom(dot, consumer.value);
  const size_t largest_window = work.attention ? 1 : kLargestWindow;
  if (loads.empty() || largest_window % loads.size() != 0 || !Window::Of(loads)) {
    return std::nullopt;
  }
  while (SplitOneVariable(dot, consumer)) {
  }
  loads = LoadsFrom(dot, consumer.value);
  const std::optional<Window> window = Window::Of(loads);
  Gemm gemm{.k = BoundBy(dot->body)};
  if (!window || !AssignRoles(dot, window->corner, consumer.variables, gemm)) {
    return std::nullopt;
  }
  if (Extents(consumer.variables).Count() * loads.size() > dot.shape().Count()) return std::nullopt;
  if (!UsedBy(consumer.guard, gemm.n).empty()) return std::nullopt;

  Index at = window->corner;
  for (int axis = 0; axis < at.Rank(); ++axis) {
    if (window->extents[axis] > 1) {
      if (RoleOf(dot, axis, gemm) != &gemm.m) return std::nullopt;
      gemm.window.push_back(Variable(window->extents[axis]));
      at[axis] = at[axis] + gemm.window.back();
    }
    // Elements that the guard drops are still computed, so their loads must be in range.
    if (!consumer.guard.IsLiteral() && MayOvershoot(at[axis], dot.Dim(axis))) return std::nullopt;
  }
  Rewriter restate = Substitution(dot->variables, at);
  gemm.left = restate(work.body.arg(0));
  gemm.right = restate(work.body.arg(1));
  gemm.attention = work.attention;
  if (auto& attention = gemm.attention) {
    for (Expr* expr : {&attention->query, &attention->key, &attention->score}) {
      *expr = restate(*expr);
    }
  }

  std::generate_n(std::back_inserter(gemm.accumulators), loads.size(),
                  [&] { return Placeholder(dot.dtype()); });
  consumer.value = Rewriter([&](const Expr& expr, Rewriter&) -> std::optional<Expr> {
    if (expr.op() != Op::kLoad || expr->tensor->serial != dot.serial()) return std::nullopt;
    return Rounded(gemm.accumulators[window->PositionOf(expr)]);
  })(consumer.value);
  consumer.gemm = std::move(gemm);
  return consumer;
}

}  // namespace radeonml::passes
