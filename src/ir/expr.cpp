#include "ir/expr.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "base/dims.h"
#include "ir/guards.h"
#include "ir/tensor.h"

namespace radeonml::ir {
namespace {

using RangeKind = Range ExprNode::*;

Range Times(Range a, Range b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Range Exactly(int64_t value) { return {static_cast<double>(value), static_cast<double>(value)}; }

Range RangeOf(const ExprNode& node, RangeKind kind) {
  constexpr auto kLargest = static_cast<double>(Size::kLargestSymbolic);
  const auto of = [&](size_t position) { return (*node.args[position]).*kind; };
  switch (node.op) {
    case Op::kLiteral: return Exactly(node.hint.AsInt());
    case Op::kParameter: return node.hint.AsInt() < 0 ? Range{-kLargest, -1} : Range{2, kLargest};
    case Op::kVariable: return {0, ((*node.extent).*kind).high - 1};
    case Op::kToIndex: return {0, std::max(of(1).high - 1, 0.0)};
    case Op::kSum: {
      Range sum = Exactly(node.coefficients.back());
      for (size_t i = 0; i < node.args.size(); ++i) {
        const Range term = Times(of(i), Exactly(node.coefficients[i]));
        sum = {sum.low + term.low, sum.high + term.high};
      }
      return sum;
    }
    case Op::kProduct: {
      Range product = Exactly(1);
      for (size_t i = 0; i < node.args.size(); ++i) product = Times(product, of(i));
      return product;
    }
    case Op::kDiv: {
      const double least = std::max(of(1).low, 1.0);
      const double most = std::max(of(1).high, 1.0);
      return {std::floor(of(0).low / (of(0).low < 0 ? least : most)),
              std::floor(of(0).high / (of(0).high < 0 ? most : least))};
    }
    case Op::kRem:
      return {0,
              std::max(of(0).low < 0 ? of(1).high - 1 : std::min(of(0).high, of(1).high - 1), 0.0)};
    case Op::kMin: return {std::min(of(0).low, of(1).low), std::min(of(0).high, of(1).high)};
    case Op::kMax: return {std::max(of(0).low, of(1).low), std::max(of(0).high, of(1).high)};
    default:  // kSelect and kIf; nothing else gives an index.
      return {std::min(of(1).low, of(2).low), std::max(of(1).high, of(2).high)};
  }
}

void GatherFromOperands(ExprNode& node) {
  const bool is_leaf = node.op == Op::kLiteral || node.op == Op::kParameter;
  node.uniform = node.op != Op::kVariable && node.op != Op::kLoad && node.op != Op::kToIndex &&
                 !IsLoop(node.op);
  node.symbolic = node.op == Op::kParameter;
  node.reads = node.op == Op::kLoad || (node.op == Op::kVariable && node.dtype != DType::kIndex);
  node.loops = IsLoop(node.op);
  node.depth = 1;
  node.full_depth = node.definition.IsNull() ? 1 : node.definition->full_depth + 1;
  node.free.clear();
  if (node.op == Op::kVariable) node.free.push_back(node.serial);
  for (const Expr& arg : node.args) {
    node.uniform &= arg->uniform;
    node.symbolic |= arg->symbolic;
    node.reads |= arg->reads;
    node.loops |= arg->loops;
    node.depth = std::max(node.depth, arg->depth + 1);
    node.full_depth = std::max(node.full_depth, arg->full_depth + 1);
    node.free.insert(node.free.end(), arg->free.begin(), arg->free.end());
  }
  std::ranges::sort(node.free);
  node.free.erase(std::ranges::unique(node.free).begin(), node.free.end());
  for (const Expr& variable : node.bound) {
    std::erase(node.free, variable->serial);
    node.symbolic |= !variable->extent.IsNull() && variable->extent->symbolic;
  }
  if (node.uniform && !is_leaf) node.hint = Evaluate(node, [](const Expr& x) { return x->hint; });
}

/// The fields that tell apart two nodes with the same operands.
auto Header(const ExprNode& node) {
  return std::tuple(node.op, node.dtype, node.serial, node.tensor ? node.tensor->serial : 0,
                    node.op == Op::kLiteral ? node.hint.bits : 0, node.checked_by, node.combiner,
                    node.bound.empty() ? 0 : node.bound.front()->serial, node.args.size());
}

Digest DigestOf(const ExprNode& node) {
  Digester digester;
  std::apply([&](auto... field) { (digester.Add(static_cast<uint64_t>(field)), ...); },
             Header(node));
  for (const Expr& arg : node.args) digester.Add(arg.id());
  for (const int64_t coefficient : node.coefficients) digester.Add(coefficient);
  return digester.Finish();
}

}  // namespace

Expr::Expr(ExprNode node) {
  GatherFromOperands(node);
  if (node.uniform && !node.symbolic) {
    node = {.dtype = node.dtype, .hint = node.hint, .uniform = true};
  }
  if (node.dtype == DType::kIndex) {
    node.range = RangeOf(node, &ExprNode::range);
    node.actual = node.uniform ? Exactly(node.hint.AsInt()) : RangeOf(node, &ExprNode::actual);
  }
  node.id = DigestOf(node);
  node_ = std::make_shared<const ExprNode>(std::move(node));
}

Scalar Expr::Value() const {
  Pin(*this);
  return node_->hint;
}

bool Expr::Uses(const Expr& variable) const {
  return variable.op() == Op::kVariable &&
         std::ranges::binary_search(node_->free, variable->serial);
}

Scalar Evaluate(const ExprNode& node, const std::function<Scalar(const Expr&)>& value_of) {
  const auto of = [&](size_t position) { return value_of(node.args[position]); };
  if (IsUnary(node.op)) return ApplyUnary(node.op, node.args[0].dtype(), node.dtype, of(0));
  if (IsBinary(node.op)) return ApplyBinary(node.op, node.args[0].dtype(), of(0), of(1));
  if (node.op == Op::kSelect || node.op == Op::kIf) return of(of(0).bits != 0 ? 1 : 2);
  int64_t result = node.op == Op::kSum ? node.coefficients.back() : 1;
  for (size_t i = 0; i < node.args.size(); ++i) {
    result = node.op == Op::kSum
                 ? CheckedAdd(result, CheckedMul(node.coefficients[i], of(i).AsInt()))
                 : CheckedMul(result, of(i).AsInt());
  }
  return Scalar::FromInt(result);
}

uint64_t NextSerial() {
  static std::atomic<uint64_t> last{0};
  return ++last;
}

bool Precedes(const Expr& a, const Expr& b) {
  if (a.Is(b)) return false;
  if (Header(*a) != Header(*b)) return Header(*a) < Header(*b);
  for (size_t i = 0; i < a->args.size(); ++i) {
    if (!a.arg(i).Is(b.arg(i))) return Precedes(a.arg(i), b.arg(i));
  }
  return a->coefficients < b->coefficients;
}

}  // namespace radeonml::ir
