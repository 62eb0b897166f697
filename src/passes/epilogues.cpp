#include <algorithm>
#include <set>

#include "base/cancellation.h"
#include "base/error.h"
#include "ir/rounding.h"
#include "ir/traverse.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

constexpr size_t kMostMembers = 48;
constexpr size_t kMostLoads = 64;
constexpr int kDeepestValue = 160;

/// A GEMM or another loop, its *anchor*, and the maps after it that might share its kernel.
class Region {
 public:
  explicit Region(const Work& anchor) : anchor_(anchor), is_gemm_(anchor.body.op() == Op::kDot) {
    // A GEMM stays a load until the end, when it is restated in the last map's variables.
    Add(anchor, is_gemm_ ? anchor.tensor[anchor.tensor->variables] : anchor.body);
    origins_.insert(anchor.absorbed_origins.begin(), anchor.absorbed_origins.end());
  }

  FusedGroup AnchorAlone() const {
    FusedGroup group = anchor_.PlainGroup(values_.at(anchor_.tensor.serial()));
    group.origins = origins_;
    if (!is_gemm_) return group;
    std::optional<FusedGroup> fused = FuseGemm(anchor_, std::move(group));
    Expect(fused.has_value(), "a GEMM to use each of its axes");
    return *fused;
  }

  /// Adds `next`, and returns the fused group that would end in it; or does nothing, if there is
  /// none.
  std::optional<FusedGroup> Extend(const Work& next) {
    if (next.IsDecided() || values_.size() == kMostMembers || !ReadsPlainly(next)) {
      return std::nullopt;
    }
    const Expr value = Expanded(next.body);
    if (value->depth > kDeepestValue || Loads(value).size() > kMostLoads) return std::nullopt;
    std::optional<FusedGroup> group = next.PlainGroup(value);
    if (is_gemm_) {
      group = value->loops ? std::nullopt : FuseGemm(anchor_, std::move(*group));
    } else if (OuterReductions(anchor_.body).empty() ? !ReadsInPlace(next) : !SharesLines(*group)) {
      group.reset();
    }
    if (!group) return std::nullopt;
    Add(next, value);
    group->origins = origins_;
    return group;
  }

 private:
  void Add(const Work& work, const Expr& value) {
    values_.emplace(work.tensor.serial(), value);
    origins_.insert(work.origin);
  }

  bool IsMember(const Expr& expr) const {
    return expr.op() == Op::kLoad && values_.contains(expr->tensor->serial);
  }

  /// Whether `next` reads the region unconditionally, at positions that no data decides.
  bool ReadsPlainly(const Work& next) const {
    const auto is_member = [&](const Expr& expr) { return IsMember(expr); };
    const auto is_awkward = [&](const Expr& expr) {
      if (expr.op() == Op::kDot || expr.op() == Op::kFold) return true;
      if (expr.op() == Op::kIf) {
        return !Find(expr.arg(1), is_member).empty() || !Find(expr.arg(2), is_member).empty();
      }
      return IsMember(expr) &&
             std::ranges::any_of(expr->args, [](const Expr& x) { return x->reads; });
    };
    return Find(next.body, is_awkward).empty();
  }

  /// For an anchor whose reductions are all inside branches: whether `next` reads each element of
  /// the region once, at its own position.
  bool ReadsInPlace(const Work& next) const {
    const auto is_in_place = [&](const Expr& load) {
      return !IsMember(load) || std::ranges::equal(load->args, next.tensor->variables, &Expr::Is);
    };
    // A fold is usually one pass of a long algorithm, and must stay alike to share its kernel.
    const auto is_fold = [](const Expr& x) { return x.op() == Op::kFold; };
    return Find(anchor_.body, is_fold).empty() && OuterReductions(next.body).empty() &&
           std::ranges::all_of(Loads(next.body), is_in_place);
  }

  Expr Expanded(const Expr& body) const {
    return Rewriter([&](const Expr& expr, Rewriter&) -> std::optional<Expr> {
      if (!IsMember(expr)) return std::nullopt;
      return Rounded(
          Substitute(values_.at(expr->tensor->serial), expr->tensor->variables, IndexOf(expr)));
    })(body);
  }

  /// A *line* is the elements that reduce to one value. Returns whether each reduction can be
  /// computed once for each line, as in a softmax, and a line has no more outputs than inputs.
  bool SharesLines(const FusedGroup& group) const {
    const std::vector<Expr> reductions =
        Find(group.value, [](const Expr& x) { return IsLoop(x.op()); });
    std::set<uint64_t> loops;
    for (const Expr& reduction : reductions) {
      const bool is_repeated = !loops.insert(reduction->bound.front()->serial).second;
      if (is_repeated || UsedBy(reduction, group.variables).size() != reduction->free.size()) {
        return false;
      }
    }
    const Size lines = Extents(UsedBy(reductions, group.variables)).Count();
    const Size steps = Extents(BoundBy(OuterReductions(anchor_.body).front())).Count();
    return lines <= anchor_.tensor.shape().Count() && group.result.shape().Count() <= lines * steps;
  }

  const Work& anchor_;
  bool is_gemm_;
  std::unordered_map<uint64_t, Expr> values_;
  std::set<Origin> origins_;
};

/// On matrix units, a lane holds the accumulators of certain columns. With very few columns, most
/// lanes would stand idle through a long epilogue, which is then faster as a kernel of its own.
bool WastesLanes(const FusedGroup& group, const Arithmetic& arithmetic) {
  constexpr int64_t kFewColumns = 4;
  constexpr int kLongEpilogue = 6;
  if (!group.gemm || !arithmetic.has_matrix_units ||
      (group.gemm->right.dtype() != DType::kFloat16 && !arithmetic.narrows_operands)) {
    return false;
  }
  const Size columns = Extents(group.gemm->n).Count();
  return !columns.symbolic() && columns <= kFewColumns && Cost(group.value) > kLongEpilogue;
}

using Consumers = std::unordered_map<uint64_t, std::vector<size_t>>;

/// Adds consumers in order. The fused group ends at the last one that all earlier members flow
/// into, so that only one tensor is stored.
void Grow(size_t anchor, const Consumers& consumers, const Arithmetic& arithmetic,
          Worklist& worklist) {
  Region region(worklist[anchor]);
  std::vector<size_t> members = {anchor};
  size_t kept = 1;
  FusedGroup best = region.AnchorAlone();

  std::set<size_t> frontier;
  while (!worklist[members.back()].must_store) {
    const auto readers = consumers.find(worklist[members.back()].tensor.serial());
    if (readers != consumers.end()) frontier.insert(readers->second.begin(), readers->second.end());
    if (frontier.empty()) break;
    const size_t next = frontier.extract(frontier.begin()).value();
    std::optional<FusedGroup> group = region.Extend(worklist[next]);
    if (!group || WastesLanes(*group, arithmetic)) break;
    members.push_back(next);
    if (!frontier.empty()) continue;
    best = std::move(*group);
    kept = members.size();
  }
  for (size_t i = 0; i + 1 < kept; ++i) worklist[members[i]].absorbed = true;
  worklist[members[kept - 1]].group = std::move(best);
}

}  // namespace

void FuseEpilogues(Worklist& worklist, const Arithmetic& arithmetic) {
  Consumers consumers;
  for (size_t i = 0; i < worklist.size(); ++i) {
    for (const Tensor& operand : Operands(worklist[i].body)) {
      consumers[operand.serial()].push_back(i);
    }
  }
  for (size_t i = 0; i < worklist.size(); ++i) {
    ThrowIfCancelled();
    if (!worklist[i].IsDecided() && worklist[i].body->loops)
      Grow(i, consumers, arithmetic, worklist);
  }
}

}  // namespace radeonml::passes
