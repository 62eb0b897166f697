#include "codegen/cpu/stencil.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "codegen/cpu/axes.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;

/// Beyond this, a patch would hold more pixels that no tap meets than pixels that one does.
constexpr int64_t kLongestReach = 16;

int64_t Coefficient(const Expr& sum, const Expr& variable) {
  const auto term = std::ranges::find(sum->args, variable.id(), &Expr::id);
  return term != sum->args.end() ? sum->coefficients[term - sum->args.begin()] : 0;
}

/// Finds the position that `tap` slides along, and takes it from `positions`.
std::optional<Stencil::Axis> AxisOf(const Expr& operand, const Expr& tap, const Expr& in_window,
                                    Index& positions) {
  if (tap->extent->symbolic) return std::nullopt;
  const auto has_tap = [&](const Expr& x) { return x.op() == Op::kSum && Coefficient(x, tap) > 0; };
  for (const Expr& sum : Find(operand, has_tap)) {
    const auto position =
        std::ranges::find_if(positions, [&](const Expr& x) { return Coefficient(sum, x) > 0; });
    if (position == positions.end()) continue;
    const int64_t stride = Coefficient(sum, in_window.IsLiteral() ? *position : in_window);
    const int64_t dilation = Coefficient(sum, tap);
    const int64_t unit = std::gcd(stride, dilation);
    const int64_t reach = (Size(tap->extent).value() - 1) * (dilation / unit);
    if (stride <= 0 || std::max(reach, stride / unit) > kLongestReach) return std::nullopt;
    Stencil::Axis axis{*position, in_window, tap, static_cast<int>(stride / unit),
                       static_cast<int>(dilation / unit)};
    positions.erase(position);
    return axis;
  }
  return std::nullopt;
}

/// Solves for the tap or the position. If only the pixel matters, the other then cancels out.
Expr InPixels(const Expr& operand, Stencil::Axis& axis) {
  const Size reach = (axis.Taps() - 1) * axis.dilation;
  if (axis.tap.IsLiteral()) {
    axis.pixel = axis.position;
    return operand;
  }
  axis.pixel = Variable((axis.Outputs() - 1) * axis.stride + reach + 1);
  if (axis.dilation != 1)
    return Substitute(operand, {axis.position}, {axis.pixel - axis.tap * axis.dilation});
  const Expr output = axis.position * Extents({axis.in_window}).Count() + axis.in_window;
  return Substitute(operand, {axis.tap}, {axis.pixel - output * axis.stride});
}

/// Moves the bounds on a pixel from `condition` to its axis, and returns the rest.
Expr TakeBounds(const Expr& condition, Stencil::Axis& axis) {
  if (condition.op() == Op::kAnd)
    return TakeBounds(condition.arg(0), axis) && TakeBounds(condition.arg(1), axis);
  if (condition.op() != Op::kLessEqual || condition.arg(0).dtype() != DType::kIndex ||
      !condition.Uses(axis.pixel)) {
    return condition;
  }
  // It may be `0 <= pixel - first`, or `0 <= last - pixel`.
  if (const Expr first = axis.pixel - condition.arg(1); first.IsUniform()) {
    axis.first = Max(axis.first, Size(first));
  } else if (const Expr last = axis.pixel + condition.arg(1); last.IsUniform()) {
    axis.end = Min(axis.end, Size(last) + 1);
  } else {
    return condition;
  }
  return Bool(true);
}

void SeparatePadding(Stencil& stencil) {
  for (Stencil::Axis* axis : {&stencil.down, &stencil.across})
    axis->end = Extents({axis->pixel}).Count();
  Expr value = stencil.value;
  while (KeepsValue(value)) value = Expr(value.arg(0));
  if (value.op() != Op::kIf || !value.arg(2).IsLiteral()) return;
  const Expr rest = TakeBounds(TakeBounds(value.arg(0), stencil.down), stencil.across);
  stencil.padding = static_cast<uint32_t>(Encode(stencil.value.dtype(), value.arg(2).Value()));
  stencil.value = Widen(If(rest, value.arg(1), value.arg(2)));
}

}  // namespace

std::optional<Stencil> FindStencil(const Expr& operand, Index positions, const Index& window,
                                   const Index& taps) {
  // A window has at most four rows, so one with two axes is 2 x 2.
  const bool is_pooled = !window.empty();
  if (taps.empty() || taps.size() > 2 || Raises(operand) ||
      (is_pooled && window.size() + taps.size() != 4)) {
    return std::nullopt;
  }
  const Index all = positions;
  std::vector<Stencil::Axis> axes;
  for (const Expr& tap : taps) {
    const auto axis =
        AxisOf(operand, tap, is_pooled ? window[axes.size()] : IndexLiteral(0), positions);
    if (!axis || (axis->dilation != 1 && (axis->stride != 1 || is_pooled))) return std::nullopt;
    axes.push_back(*axis);
  }
  if (axes.size() == 1) {
    // The other axis has one tap. Of the two, the later one runs across.
    Stencil::Axis other;
    const auto last_long = std::ranges::find_if(positions | std::views::reverse, IsLong).base();
    if (last_long != positions.begin()) {
      other.position = *(last_long - 1);
      positions.erase(last_long - 1);
    }
    const auto place = [&](const Stencil::Axis& axis) {
      return std::ranges::find(all, axis.position.id(), &Expr::id);
    };
    const bool is_first = other.position.IsLiteral() || place(other) < place(axes.front());
    axes.insert(is_first ? axes.begin() : axes.end(), other);
  }

  Stencil stencil{.down = axes[0], .across = axes[1], .images = positions, .value = operand};
  for (Stencil::Axis* axis : {&stencil.down, &stencil.across}) {
    stencil.value = InPixels(stencil.value, *axis);
    if (axis->tap.IsLiteral()) continue;
    if (!UsedBy(stencil.value, {axis->position, axis->in_window, axis->tap}).empty())
      return std::nullopt;
  }
  SeparatePadding(stencil);
  return stencil;
}

}  // namespace radeonml::codegen::cpu
