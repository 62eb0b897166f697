// Branches and loops.

#include <algorithm>
#include <limits>

#include "codegen/emitter.h"
#include "codegen/spelling.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using ir::Expr;

/// A 3x3 window is worth unrolling; past that, compile time grows faster than the gain.
constexpr int64_t kLongestUnrolled = 9;

bool Contains(const Expr& whole, const Expr& part) {
  return whole->depth > part->depth &&
         !ir::Find(whole, [&](const Expr& x) { return x.Is(part); }).empty();
}

/// Branches on one condition, or loops over the same variables.
bool AreAlike(const Expr& a, const Expr& b) {
  if (a.op() != b.op()) return false;
  return a.op() == Op::kIf ? a.arg(0).Is(b.arg(0)) : a->bound.front().Is(b->bound.front());
}

bool IsSumOfProducts(const Expr& reduction) {
  return reduction->combiner == Op::kAdd && reduction.arg(0).op() == Op::kMul;
}

}  // namespace

std::vector<Expr> Emitter::Arms(Elements choices, size_t arm) {
  std::vector<Expr> arms;
  for (const Expr& choice : choices) arms.push_back(choice.arg(arm));
  return arms;
}

/// `compound` first, then those of the other elements that can share its branch or loop.
std::vector<Expr> Emitter::Siblings(const Expr& compound) const {
  std::vector<Expr> siblings = {compound};
  for (const Expr& other : scopes_.back().compounds) {
    if (!AreAlike(compound, other) || Known(other.id()) != nullptr) continue;
    const bool is_related = std::ranges::any_of(siblings, [&](const Expr& sibling) {
      return sibling.Is(other) || Contains(sibling, other) || Contains(other, sibling);
    });
    if (!is_related) siblings.push_back(other);
  }
  return siblings;
}

void Emitter::Assign(const Operands& names, Elements values) {
  const Operands operands = Emit(values);
  for (size_t i = 0; i < names.size(); ++i) Line("{} = {};", names[i], operands[i]);
}

void Emitter::Branches(Elements choices) {
  const std::string condition = Operand(choices.front().arg(0));
  const std::vector<Expr> otherwise = Arms(choices, 2);
  const bool needs_else = !std::ranges::all_of(otherwise, &Expr::IsUniform);
  Operands names;
  for (const Expr& value : otherwise) {
    names.push_back(
        Let(value.dtype(), needs_else ? Spell(value.dtype(), Scalar{}) : Operand(value)));
  }
  Block(fmt::format("if ({})", condition), [&] { Assign(names, Arms(choices, 1)); });
  if (needs_else) Block("else", [&] { Assign(names, otherwise); });
  for (size_t i = 0; i < names.size(); ++i) Bind(choices[i], names[i]);
}

void Emitter::Loop(const ir::Size& count, std::string_view first, int stride,
                   const std::function<void(const Expr&)>& body) {
  const Expr i = ir::Variable(count);
  const std::string name = NewName();
  const bool is_short = stride == 1 && !count.symbolic() && count <= kLongestUnrolled;
  Block(fmt::format("{0}for (idx {1} = {2}; {1} < {3}; {1} += {4})", is_short ? "UNROLL " : "",
                    name, first, Operand(count.expr()), stride),
        [&] {
          Bind(i, name);
          body(i);
        });
}

/// A thread of a matrix-vector product takes so many neighbouring steps that each of its operands
/// comes in loads of 16 bytes. For weights of four bits, that is 32.
int Emitter::StepsTogether(const Expr& reduction) const {
  constexpr int kMostSteps = 32;
  if (!IsSumOfProducts(reduction) || reduction.arg(0)->loops ||
      ir::UsedBy(reduction.arg(0), ir::BoundBy(reduction)).size() != 1) {
    return 1;
  }
  const Expr& step = reduction->bound.back();
  const int64_t divisor = ir::KnownDivisor(step->extent);
  int best = 1;
  for (int steps = kVec4; steps <= kMostSteps && divisor % steps == 0; steps *= 2) {
    const Expr run = ir::Variable(ir::Size(step->extent) / steps) * steps;
    int64_t least_bits = std::numeric_limits<int64_t>::max();
    for (const Expr& load : ir::Loads(reduction)) {
      const Expr offset = context_.layouts.Offset(load);
      const Expr span = ir::Substitute(offset, {step}, {run + (steps - 1)}) -
                        ir::Substitute(offset, {step}, {run});
      const int64_t count = span.IsLiteral() ? span.Value().AsInt() + 1 : 0;
      if (count > 1 && count <= steps)
        least_bits = std::min(least_bits, count * BitWidth(load.dtype()));
    }
    if (least_bits == std::numeric_limits<int64_t>::max()) break;
    best = steps;
    if (least_bits >= 8 * kVectorBytes) break;
  }
  return best;
}

Emitter::Operands Emitter::Reduce(Elements reductions, std::string_view first, int stride) {
  Operands names;
  for (const Expr& reduction : reductions) {
    const DType dtype = reduction.dtype();
    names.push_back(Let(dtype, Spell(dtype, Identity(reduction->combiner, dtype))));
  }
  const ir::Index variables = ir::BoundBy(reductions.front());
  const ir::Shape domain = ir::Extents(variables);

  const auto accumulate = [&](std::span<const ir::Index> steps) {
    // Two for each reduction: the factors of a sum of products, or one term twice.
    std::vector<Expr> elements;
    for (const ir::Index& at : steps) {
      ir::Rewriter substitute = ir::Substitution(variables, at);
      for (const Expr& reduction : reductions) {
        const Expr& term = reduction.arg(0);
        const bool is_product = IsSumOfProducts(reduction);
        elements.push_back(substitute(is_product ? term.arg(0) : term));
        elements.push_back(substitute(is_product ? term.arg(1) : term));
      }
    }
    const Operands operands = Emit(elements);
    for (size_t i = 0; 2 * i < operands.size(); ++i) {
      const Expr& reduction = reductions[i % names.size()];
      const std::string& name = names[i % names.size()];
      Line("{} = {};", name,
           IsSumOfProducts(reduction)
               ? SpellMultiplyAdd(reduction.dtype(), operands[2 * i], operands[2 * i + 1], name)
               : Spell(reduction->combiner, reduction.dtype(), name, operands[2 * i]));
    }
  };
  // One thread nests its loops, which needs no division. Several share one flat loop.
  const std::function<void(const ir::Index&)> nest = [&](const ir::Index& outer) {
    if (outer.size() == domain.size()) return accumulate({&outer, 1});
    Loop(domain[outer.Rank()], "0", 1, [&](const Expr& i) { nest(outer.Joined({i})); });
  };
  if (stride == 1) {
    nest({});
  } else {
    std::vector<ir::Index> steps(StepsTogether(reductions.front()));
    Loop(domain.Count() / steps.size(), first, stride, [&](const Expr& i) {
      for (int step = 0; ir::Index& at : steps)
        at = ir::Unflatten(i * steps.size() + step++, domain);
      accumulate(steps);
    });
  }
  for (size_t i = 0; i < names.size(); ++i) Bind(reductions[i], names[i]);
  return names;
}

std::string Emitter::Fold(const Expr& fold) {
  std::string state = Let(fold.dtype(), Operand(fold.arg(0)));
  const std::string count = Operand(fold.arg(1));
  const std::string name = NewName();
  // Fresh variables, because fusion may have put one copy of this loop inside another.
  const ir::Index fresh = {ir::Placeholder(fold.dtype()),
                           ir::Variable(ir::Size(fold->bound[1]->extent))};
  Block(fmt::format("for (idx {0} = 0; {0} < {1}; {0} += 1)", name, count), [&] {
    Bind(fresh[0], state);
    Bind(fresh[1], name);
    Line("{} = {};", state, Operand(ir::Substitute(fold.arg(2), ir::BoundBy(fold), fresh)));
  });
  return state;
}

}  // namespace radeonml::codegen
