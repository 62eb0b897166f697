#include "filter/footprint.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/cancellation.h"
#include "ir/polynomial.h"

namespace radeonml::filter {
namespace {

using ir::Expr;

/// No network's window is so wide.
constexpr int64_t kWide = 4096;

Interval Hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval Times(Interval a, Interval b) {
  const auto [low, high] = std::minmax({CheckedMul(a.low, b.low), CheckedMul(a.low, b.high),
                                        CheckedMul(a.high, b.low), CheckedMul(a.high, b.high)});
  return {low, high};
}

/// Bounds indices and conditions, given bounds of some variables. A condition is 0 or 1.
class Bounder {
 public:
  Bounder(const ir::Index& variables, const Box& box) {
    for (size_t axis = 0; axis < box.size(); ++axis) {
      if (variables[axis].op() == Op::kVariable) known_[variables[axis].id()] = box[axis];
    }
  }

  Interval operator()(const Expr& expr) {
    if (expr.IsUniform()) return {expr.Value().AsInt(), expr.Value().AsInt()};
    if (const auto found = known_.find(expr.id()); found != known_.end()) return found->second;
    const Interval bounds = expr.dtype() == DType::kIndex ? OfIndex(expr) : OfCondition(expr);
    return known_[expr.id()] = bounds;
  }

 private:
  Interval OfIndex(const Expr& expr) {
    const auto of = [&](size_t position) { return (*this)(expr.arg(position)); };
    switch (expr.op()) {
      case Op::kSum: {
        Interval sum = {expr->coefficients.back(), expr->coefficients.back()};
        for (size_t i = 0; i < expr->args.size(); ++i) {
          const Interval term = Times(of(i), {expr->coefficients[i], expr->coefficients[i]});
          sum = {CheckedAdd(sum.low, term.low), CheckedAdd(sum.high, term.high)};
        }
        return sum;
      }
      case Op::kProduct: {
        Interval product = {1, 1};
        for (size_t i = 0; i < expr->args.size(); ++i) product = Times(product, of(i));
        return product;
      }
      case Op::kDiv:
      case Op::kRem: {
        const int64_t divisor = of(1).low;
        if (of(1).Width() > 1 || divisor < 1) break;
        const Interval quotient = {ir::FloorDiv(of(0).low, divisor),
                                   ir::FloorDiv(of(0).high, divisor)};
        if (expr.op() == Op::kDiv) return quotient;
        if (quotient.Width() > 1) break;
        return {of(0).low - quotient.low * divisor, of(0).high - quotient.low * divisor};
      }
      case Op::kMin: return {std::min(of(0).low, of(1).low), std::min(of(0).high, of(1).high)};
      case Op::kMax: return {std::max(of(0).low, of(1).low), std::max(of(0).high, of(1).high)};
      case Op::kSelect:
      case Op::kIf: return of(0).Width() > 1 ? Hull(of(1), of(2)) : of(of(0).low != 0 ? 1 : 2);
      default: break;
    }
    constexpr double kLargest = 0x1p60;
    return {static_cast<int64_t>(std::max(expr->actual.low, -kLargest)),
            static_cast<int64_t>(std::min(expr->actual.high, kLargest))};
  }

  Interval OfCondition(const Expr& expr) {
    const auto of = [&](size_t position) { return (*this)(expr.arg(position)); };
    const auto truth = [](bool always, bool ever) {
      return Interval{always ? 1 : 0, ever ? 1 : 0};
    };
    if (IsComparison(expr.op()) && expr.arg(0).dtype() != DType::kIndex) return {0, 1};
    switch (expr.op()) {
      case Op::kNot: return {1 - of(0).high, 1 - of(0).low};
      case Op::kAnd: return {of(0).low & of(1).low, of(0).high & of(1).high};
      case Op::kOr: return {of(0).low | of(1).low, of(0).high | of(1).high};
      case Op::kLess: return truth(of(0).high < of(1).low, of(0).low < of(1).high);
      case Op::kLessEqual: return truth(of(0).high <= of(1).low, of(0).low <= of(1).high);
      case Op::kEqual:
        return truth(of(0).Width() == 1 && of(0) == of(1),
                     of(0).low <= of(1).high && of(1).low <= of(0).high);
      default: return {0, 1};
    }
  }

  std::unordered_map<Digest, Interval> known_;
};

Box FirstCorner(Box box) {
  for (Interval& side : box) side.high = side.low;
  return box;
}

/// Adds to a footprint what a box of one map needs.
class Walker {
 public:
  Walker(const ir::Tensor& map, const Box& box, Footprint& footprint)
      : map_(map),
        box_(box),
        footprint_(footprint),
        bounds_(map->variables, box),
        corner_(map->variables, FirstCorner(box)) {}

  void Walk(const Expr& expr) {
    if (expr.IsUniform() || !seen_.insert(expr.id()).second) return;
    if (expr.op() == Op::kLoad) AddLoad(expr);
    if (expr.op() == Op::kCast && expr.arg(0).dtype() == DType::kIndex) {
      footprint_.positions[{map_.serial(), expr.id()}] = {corner_(expr.arg(0)).low, map_->origin};
    }
    const bool chooses = expr.op() == Op::kIf || expr.op() == Op::kSelect;
    if (chooses && bounds_(expr.arg(0)).Width() == 1) {
      return Walk(expr.arg(bounds_(expr.arg(0)).low != 0 ? 1 : 2));
    }
    for (const Expr& arg : expr->args) Walk(arg);
  }

 private:
  /// An interval that crosses a reflection or the wrap of a remainder loses all its precision.
  /// Evaluating the index at each point of the interval recovers it.
  Interval Precisely(const Expr& index) {
    const Interval rough = bounds_(index);
    if (rough.Width() < kWide) return rough;
    const ir::Index& variables = map_->variables;
    const auto axis = std::ranges::find_if(variables, [&](auto& x) { return index.Uses(x); });
    if (axis == variables.end()) return rough;
    Box part = box_;
    Interval& side = part[axis - variables.begin()];
    const Interval whole = side;
    if (whole.Width() >= kWide) return rough;
    std::optional<Interval> hull;
    for (int64_t at = whole.low; at <= whole.high; ++at) {
      side = {at, at};
      const Interval point = Bounder(variables, part)(index);
      hull = Hull(hull.value_or(point), point);
    }
    return *hull;
  }

  void AddLoad(const Expr& load) {
    const ir::Shape& shape = load->tensor->shape;
    Box box;
    for (int axis = 0; axis < shape.Rank(); ++axis) {
      const int64_t size = shape[axis].value();
      const Interval wanted = Precisely(load.arg(axis));
      box.push_back({std::max<int64_t>(wanted.low, 0), std::min(wanted.high, size - 1)});
      if (box.back().Width() < 1) return;
    }
    Footprint::Use& use =
        footprint_.uses.try_emplace(load->tensor->serial, box, map_->origin).first->second;
    for (int axis = 0; axis < shape.Rank(); ++axis) {
      use.box[axis] = Hull(use.box[axis], box[axis]);
      const bool is_spread =
          shape[axis].symbolic() && use.box[axis].Width() > shape[axis].value() / 2;
      if (is_spread && !footprint_.spreader) footprint_.spreader = map_->origin;
    }
  }

  const ir::Tensor& map_;
  const Box& box_;
  Footprint& footprint_;
  Bounder bounds_;
  Bounder corner_;
  std::unordered_set<Digest> seen_;
};

}  // namespace

Footprint FootprintOf(const std::vector<ir::Tensor>& tensors, const Box& box) {
  Footprint footprint{.uses = {{tensors.back().serial(), {box, tensors.back()->origin}}}};
  for (const ir::Tensor& tensor : tensors | std::views::reverse) {
    ThrowIfCancelled();
    const auto use = footprint.uses.find(tensor.serial());
    if (use == footprint.uses.end() || !tensor->IsMap()) continue;
    Walker(tensor, use->second.box, footprint).Walk(tensor->body);
  }
  return footprint;
}

}  // namespace radeonml::filter
