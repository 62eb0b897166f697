#include "passes/offsets.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "ir/polynomial.h"
#include "ir/traverse.h"
#include "passes/fusion.h"

namespace radeonml::passes {
namespace {

using namespace ir;

/// Up to so many, as for queries, keys and values, each kernel keeps the faster literal.
constexpr size_t kMostLiterals = 4;
/// No access is wider, in elements.
constexpr int64_t kWidestVector = 16;

using Axis = std::pair<uint64_t, size_t>;  ///< With the serial of its tensor.

/// The least constant term among a group's indices, for each axis that it reads.
std::map<Axis, int64_t> OffsetsOf(const FusedGroup& group) {
  std::map<Axis, int64_t> offsets;
  for (const Expr& load : group.on_host ? std::vector<Expr>() : group.Loads()) {
    if (IsFolded(Tensor(load->tensor))) continue;
    for (size_t axis = 0; axis < load->args.size(); ++axis) {
      const int64_t constant = Polynomial::Of(load.arg(axis)).constant;
      int64_t& least = offsets.try_emplace({load->tensor->serial, axis}, constant).first->second;
      least = std::min(least, constant);
    }
  }
  std::erase_if(offsets, [](const auto& entry) { return entry.second < 0; });
  return offsets;
}

/// Adds its shift to each index that has one.
void Shift(FusedGroup& group, const std::map<Axis, Expr>& shifts) {
  Rewriter shifted([&](const Expr& expr, Rewriter& rewrite) -> std::optional<Expr> {
    if (expr.op() != Op::kLoad) return std::nullopt;
    Index at = rewrite(IndexOf(expr));
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const auto shift = shifts.find({expr->tensor->serial, axis});
      if (shift != shifts.end()) at[axis] = at[axis] + shift->second;
    }
    return Tensor(expr->tensor)[at];
  });
  for (Expr* expr : group.Expressions()) *expr = shifted(*expr);
}

}  // namespace

void ShareOffsets(std::span<FusedGroup> groups) {
  std::vector<std::map<Axis, int64_t>> offsets;
  std::map<Axis, std::set<int64_t>> distinct;
  for (const FusedGroup& group : groups) {
    for (const auto& [axis, offset] : offsets.emplace_back(OffsetsOf(group))) {
      distinct[axis].insert(offset);
    }
  }
  // An argument counts in units that divide all the offsets, so that vectors stay aligned.
  std::map<Axis, int64_t> units;
  for (const auto& [axis, all] : distinct) {
    if (all.size() <= kMostLiterals) continue;
    units[axis] =
        std::accumulate(all.begin(), all.end(), kWidestVector, std::gcd<int64_t, int64_t>);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    std::map<Axis, Expr> shifts;
    for (const auto& [axis, offset] : offsets[i]) {
      const auto unit = units.find(axis);
      if (unit == units.end()) continue;
      shifts[axis] = (Size::Unspecialised(offset / unit->second) * unit->second - offset).expr();
    }
    if (!shifts.empty()) Shift(groups[i], shifts);
  }
}

}  // namespace radeonml::passes
