#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "base/cancellation.h"
#include "base/digest.h"
#include "ir/bounds.h"
#include "ir/guards.h"
#include "ir/polynomial.h"
#include "ir/rounding.h"
#include "ir/traverse.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

// What it may cost to compute an element again for each use, in simple operations. An operand of a
// GEMM is computed for every tap and tile, so it gets little more than an activation.
constexpr int kRepeatBudget = 16;
constexpr int kGemmBudget = 4;
// These bound a kernel's size, and the depth of all that walks it.
constexpr size_t kMostRepeats = 16;
constexpr int kMostLevels = 48;
constexpr int kDeepestIndex = 32;
constexpr size_t kMostNodes = 2048;

/// Where an expression stands in a fused group.
struct Place {
  size_t group = 0;
  Index scope;     ///< The variables that it is computed anew for.
  int budget = 0;  ///< What is left for repeated work.
  int level = 0;   ///< How many maps were inlined to get here.
  Digest branch;   ///< Which arms of which branches lead here. Each arm has its own code.
};

struct Access {
  Expr load;
  Place place;
};

/// Whether it is computed from constants alone, such as packed weights, and was too large to fold.
/// Storing it in each run would use the memory that not folding saved.
bool ExpandsConstants(const Work& work) {
  return work.tensor->knowledge == Knowledge::kSizes && !work.tensor.shape().symbolic() &&
         !work.body->symbolic && !work.body->loops && work.body->reads &&
         Cost(work.body) <= 2 * kRepeatBudget;
}

/// Whether it reads no element twice.
bool IsOneToOne(const Access& access) {
  const Expr& load = access.load;
  const Index& scope = access.place.scope;
  if (UsedBy(load, scope).size() != scope.size()) return false;
  const auto is_shifted_variable = [](const Expr& index) {
    return index->free.size() <= 1 &&
           std::ranges::all_of(Polynomial::Of(index).terms, [](const Term& term) {
             return std::ranges::all_of(term.factors, [](const Expr& factor) {
               return factor.IsUniform() || factor.op() == Op::kVariable;
             });
           });
  };
  if (std::ranges::all_of(load->args, is_shifted_variable)) return true;
  Expr count = Amount(1);
  for (const Size& extent : Extents(scope)) count = count * Amount(extent);
  return Holds(count <= Amount(load->tensor->shape.Count()));
}

class Inliner {
 public:
  explicit Inliner(Worklist& worklist) : worklist_(worklist), sizes_(worklist.size()) {}

  void Run() {
    for (size_t i = worklist_.size(); i-- > 0;) {
      ThrowIfCancelled();
      Work& work = worklist_[i];
      const std::vector<Access> accesses = std::move(accesses_[work.tensor.serial()]);
      if (work.absorbed || (accesses.empty() && !work.must_store && !work.on_host)) {
        work.group.reset();
      } else if (!work.group && !work.must_store && ShouldInline(work, accesses)) {
        Inline(work, accesses);
      } else {
        if (!work.group) work.group = work.PlainGroup(work.body);
        CollectGroup(i);
      }
    }
    Rewriter resolve([&](const Expr& expr, Rewriter& rewrite) -> std::optional<Expr> {
      const auto replacement = replacements_.find(expr.id());
      if (replacement == replacements_.end()) return std::nullopt;
      return rewrite(replacement->second);
    });
    for (Work& work : worklist_) {
      if (!work.group) continue;
      for (Expr* expr : work.group->Expressions()) *expr = resolve(*expr);
    }
  }

 private:
  void CollectGroup(size_t position) {
    const FusedGroup& group = *worklist_[position].group;
    Index scope = group.variables;
    std::erase_if(scope, [](const Expr& variable) { return variable.IsLiteral(); });
    Collect(group.value, {position, scope, kRepeatBudget});
    if (!group.gemm) return;
    Place operand = {position, scope.Joined(group.gemm->window).Joined(group.gemm->k), kGemmBudget};
    Collect(group.gemm->right, operand);
    const std::optional<Attention>& attention = group.gemm->attention;
    if (!attention) return Collect(group.gemm->left, operand);
    // A mask is as large as the scores, so it is worth more work to keep it out of memory.
    Collect(attention->score, {position, operand.scope, kRepeatBudget});
    Collect(group.gemm->left, {position, operand.scope, kRepeatBudget});
    operand.scope = operand.scope.Joined(attention->channels);
    Collect(attention->query, operand);
    Collect(attention->key, operand);
  }

  void Collect(const Expr& root, const Place& place) {
    Visit(root, [&](const Expr& expr) {
      ++sizes_[place.group];
      if (expr.op() == Op::kLoad) Record(expr, place);
      if (!IsLoop(expr.op()) && expr.op() != Op::kIf) return expr->reads;
      if (!entered_.emplace(place.group, place.branch, expr.id()).second) return false;
      if (expr.op() == Op::kIf) {
        for (size_t i = 0; i < expr->args.size(); ++i) {
          Place arm = place;
          if (i > 0)
            arm.branch = Digester().Add(place.branch).Add(expr.arg(0).id()).Add(i).Finish();
          Collect(expr.arg(i), arm);
        }
        return false;
      }
      Place inside = place;
      inside.scope = UsedBy(expr, place.scope);
      for (const Expr& variable : expr->bound) {
        if (variable.dtype() == DType::kIndex) inside.scope.push_back(variable);
      }
      for (const Expr& arg : expr->args) Collect(arg, inside);
      return false;
    });
  }

  void Record(const Expr& load, const Place& place) {
    std::vector<Access>& accesses = accesses_[load->tensor->serial];
    for (Access& access : accesses | std::views::reverse | std::views::take(kMostRepeats)) {
      if (access.place.group != place.group || access.place.branch != place.branch ||
          !access.load.Is(load)) {
        continue;
      }
      access.place.budget = std::min(access.place.budget, place.budget);
      access.place.level = std::max(access.place.level, place.level);
      if (place.scope.size() > access.place.scope.size()) access.place.scope = place.scope;
      return;
    }
    accesses.push_back({load, place});
  }

  static int RepeatCost(const Work& work, const std::vector<Access>& accesses) {
    const int cost = Cost(work.body);
    if (cost == 0 || accesses.size() != 1) return cost;  // A view needs no guard on its sizes.
    return IsOneToOne(accesses.front()) || ExpandsConstants(work) ? 0 : cost;
  }

  bool ShouldInline(const Work& work, const std::vector<Access>& accesses) const {
    // A map that does not use an index would drop the check that the index is in range.
    const auto keeps_checks = [&](const Expr& load) {
      for (size_t axis = 0; axis < load->args.size(); ++axis) {
        if (!work.body.Uses(work.tensor->variables[axis]) && Raises(load.arg(axis))) return false;
      }
      return true;
    };
    const int cost = RepeatCost(work, accesses);
    return accesses.size() <= kMostRepeats &&
           std::ranges::all_of(accesses, [&](const Access& access) {
             return cost <= access.place.budget && keeps_checks(access.load) &&
                    access.place.level < kMostLevels && access.load->depth <= kDeepestIndex &&
                    sizes_[access.place.group] < kMostNodes;
           });
  }

  void Inline(const Work& work, const std::vector<Access>& accesses) {
    const int cost = RepeatCost(work, accesses);
    for (Access access : accesses) {
      const Expr value =
          Rounded(Substitute(work.body, work.tensor->variables, IndexOf(access.load)));
      replacements_.emplace(access.load.id(), value);
      access.place.budget -= cost;
      ++access.place.level;
      Collect(value, access.place);
      worklist_[access.place.group].group->origins.insert(work.origin);
    }
  }

  Worklist& worklist_;
  std::vector<size_t> sizes_;                                   ///< Of each group, in nodes.
  std::unordered_map<uint64_t, std::vector<Access>> accesses_;  ///< By the tensor that they read.
  /// The loops and branches collected, by group and arm.
  std::set<std::tuple<size_t, Digest, Digest>> entered_;
  std::unordered_map<Digest, Expr> replacements_;  ///< By the load that they replace.
};

}  // namespace

int Cost(const Expr& body) {
  int cost = 0;
  int loads = 0;
  VisitUnconditional({&body, 1}, [&](const Expr& expr) {
    const Op op = expr.op();
    if (op == Op::kIf) cost += std::max(Cost(expr.arg(1)), Cost(expr.arg(2)));
    if (op == Op::kLoad) cost += loads++ == 0 ? 0 : 1;
    if (!expr->reads || !(IsUnary(op) || IsBinary(op)) || KeepsValue(expr)) return;
    const bool is_slow = (op >= Op::kSqrt && op <= Op::kErf) || (op >= Op::kDiv && op <= Op::kPow);
    cost += is_slow ? 8 : 1;
  });
  return cost;
}

void InlineProducers(Worklist& worklist) { Inliner(worklist).Run(); }

}  // namespace radeonml::passes
