#include "codegen/emitter.h"

#include <ranges>

#include "base/error.h"
#include "codegen/spelling.h"
#include "ir/traverse.h"

namespace radeonml::codegen {

using ir::Expr;

void Emitter::Bind(const Expr& expr, std::string operand) {
  if (!expr.IsUniform()) scopes_.back().operands[expr.id()] = std::move(operand);
}

Expr Emitter::Named(const ir::Size& extent, std::string name) {
  Expr variable = ir::Variable(extent);
  Bind(variable, std::move(name));
  return variable;
}

Expr Emitter::Named(DType dtype, std::string name) {
  Expr value = ir::Placeholder(dtype);
  Bind(value, std::move(name));
  return value;
}

Emitter::Operands Emitter::Emit(Elements elements) {
  if (elements.size() > 1) {
    ir::VisitUnconditional(elements, [&](const Expr& expr) {
      if (Known(expr.id()) != nullptr) return;
      if (expr.op() == Op::kIf || expr.op() == Op::kReduce) {
        scopes_.back().compounds.push_back(expr);
      }
      if (expr.op() != Op::kLoad) return;
      for (const Vector& vector : VectorsOf(expr))
        ++scopes_.back().vector_readers[KeyOf(expr, vector)];
    });
  }
  Operands operands;
  for (const Expr& element : elements) operands.push_back(Operand(element));
  return operands;
}

void Emitter::FillArray(std::string_view name, Elements elements) {
  for (int i = 0; const std::string& operand : Emit(elements))
    Line("{}[{}] = {};", name, i++, operand);
}

void Emitter::Block(const std::string& header, const std::function<void()>& body) {
  Lines(header.empty() ? "{" : header + " {");
  scopes_.emplace_back();
  body();
  scopes_.pop_back();
  Lines("}");
}

void Emitter::Lines(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text_.append(2 * (scopes_.size() - 1), ' ').append(line).append("\n");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

const std::string* Emitter::Known(const Digest& id) const {
  for (const Scope& scope : scopes_ | std::views::reverse) {
    if (const auto known = scope.operands.find(id); known != scope.operands.end()) {
      return &known->second;
    }
  }
  return nullptr;
}

std::string Emitter::Operand(const Expr& expr) {
  if (expr.IsUniform()) return context_.arguments.Uniform(expr);
  if (expr.dtype() == DType::kIndex) context_.arguments.NoteIndex(expr);
  if (const std::string* known = Known(expr.id())) return *known;
  std::string operand = Compute(expr);
  Bind(expr, operand);
  return operand;
}

std::string Emitter::Compute(const Expr& expr) {
  const Op op = expr.op();
  const DType dtype = expr.dtype();
  switch (op) {
    case Op::kLoad: return Load(expr);
    case Op::kSum:
    case Op::kProduct: return Sum(expr);
    case Op::kToIndex: return ClampedIndex(expr);
    case Op::kIf: Branches(Siblings(expr)); return *Known(expr.id());
    case Op::kReduce: return Reduce(Siblings(expr)).front();
    case Op::kFold: return Fold(expr);
    default: break;
  }
  Expect(op != Op::kVariable && op != Op::kDot, "a fused group to hold no free variable or GEMM");
  if (dtype == DType::kIndex && (op == Op::kDiv || op == Op::kRem)) return Division(expr);
  if (std::optional<std::string> check = RangeCheck(expr)) return *check;

  Operands args;
  for (const Expr& arg : expr->args) args.push_back(Operand(arg));
  const DType from = expr.arg(0).dtype();
  if (op == Op::kSelect) return Let(dtype, fmt::format("{} ? {} : {}", args[0], args[1], args[2]));
  if (op == Op::kConvert || (op == Op::kCast && dtype == ComputeType(from))) return args[0];
  if (IsUnary(op)) return Let(dtype, Spell(op, from, dtype, args[0]));
  // A value that two kernels compute must come out the same in both, whatever surrounds it.
  const bool precise = IsFloat(dtype) && op <= Op::kMul;
  return Let(dtype, Spell(op, from, args[0], args[1]), precise);
}

std::string Emitter::Let(DType dtype, std::string_view value, bool precise) {
  std::string name = NewName();
  Line("{}{} {} = {};", precise ? "PRECISE " : "", ValueType(dtype), name, value);
  return name;
}

}  // namespace radeonml::codegen
