#include "ir/printer.h"

#include <fmt/ranges.h>

#include <utility>

#include "ir/traverse.h"

namespace radeonml::ir {
namespace {

const char* Symbol(Op op) {
  switch (op) {
    case Op::kAdd: return " + ";
    case Op::kSub: return " - ";
    case Op::kMul: return " * ";
    case Op::kDiv: return " / ";
    case Op::kRem: return " % ";
    case Op::kAnd: return " & ";
    case Op::kOr: return " | ";
    case Op::kEqual: return " == ";
    case Op::kLess: return " < ";
    case Op::kLessEqual: return " <= ";
    default: return nullptr;
  }
}

std::string Number(DType dtype, Scalar value) {
  if (IsFloat(dtype)) return fmt::format("{}({})", dtype, value.AsFloat());
  if (dtype == DType::kIndex) return fmt::to_string(value.AsInt());
  return IsSigned(dtype) ? fmt::format("{}({})", dtype, value.AsInt())
                         : fmt::format("{}({})", dtype, value.bits);
}

}  // namespace

std::string Printer::Statement(const std::string& left_side, const Expr& expr) {
  Visit(expr, [&](const Expr& x) {
    for (const Expr& arg : x->args) ++uses_[arg.id()];
    return true;
  });
  const std::string text = Text(expr);
  return fmt::format("{}{} = {}", std::exchange(pending_lets_, ""), left_side, text);
}

std::string Printer::Domain(const Index& variables) {
  std::vector<std::string> parts;
  for (const Expr& variable : variables) {
    if (variable.IsLiteral()) continue;
    parts.push_back(Text(variable));
    if (!variable->extent.IsNull()) parts.back() += " < " + Text(variable->extent);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string Printer::Text(const Expr& expr) {
  if (const auto let = lets_.find(expr.id()); let != lets_.end()) return let->second;
  std::string text = Spelled(expr);
  constexpr size_t kLongestRepeated = 24;
  if (uses_[expr.id()] <= 1 || text.size() <= kLongestRepeated) return text;
  const std::string name = fmt::format("v{}", lets_.size());
  pending_lets_ += fmt::format("let {} = {}\n", name, text);
  return lets_[expr.id()] = name;
}

std::string Printer::NameOf(const Tensor& tensor) { return Name('t', tensor.serial()); }

std::string Printer::Name(char prefix, uint64_t serial) {
  const auto [name, is_new] = names_.try_emplace(serial);
  if (is_new) name->second = fmt::format("{}{}", prefix, counts_[prefix]++);
  return name->second;
}

std::string Printer::Spelled(const Expr& expr) {
  const Op op = expr.op();
  switch (op) {
    case Op::kLiteral: return Number(expr.dtype(), expr.Value());
    case Op::kParameter: return Name('N', expr->serial);
    case Op::kVariable: return Name(expr.dtype() == DType::kIndex ? 'i' : 's', expr->serial);
    case Op::kSum: return Sum(expr);
    case Op::kProduct: return List(expr->args, "*");
    case Op::kLoad: {
      const std::string name = NameOf(Tensor(expr->tensor));
      return fmt::format("{}[{}]", name, List(expr->args));
    }
    case Op::kCast:
    case Op::kConvert:
    case Op::kBitcast:
      return fmt::format("{}<{}>({})", radeonml::Name(op), expr.dtype(), Text(expr.arg(0)));
    default: break;
  }
  if (const char* symbol = Symbol(op)) return fmt::format("({})", List(expr->args, symbol));
  if (!IsLoop(op)) return fmt::format("{}({})", radeonml::Name(op), List(expr->args));
  const std::string domain = Domain(BoundBy(expr));
  return fmt::format("{}{{{}}}({})", radeonml::Name(op == Op::kReduce ? expr->combiner : op),
                     domain, List(expr->args));
}

std::string Printer::Sum(const Expr& sum) {
  std::string text;
  for (size_t i = 0; i < sum->coefficients.size(); ++i) {
    const int64_t coefficient = sum->coefficients[i];
    if (coefficient == 0) continue;
    const bool is_first = text.empty();
    text += coefficient < 0 ? (is_first ? "-" : " - ") : (is_first ? "" : " + ");
    const int64_t magnitude = std::abs(coefficient);
    if (i == sum->args.size()) {
      text += fmt::to_string(magnitude);
    } else {
      text += (magnitude == 1 ? "" : fmt::format("{}*", magnitude)) + Text(sum.arg(i));
    }
  }
  return fmt::format("({})", text);
}

std::string Printer::List(const std::vector<Expr>& exprs, const char* separator) {
  std::vector<std::string> parts;
  parts.reserve(exprs.size());
  for (const Expr& expr : exprs) parts.push_back(Text(expr));
  return fmt::to_string(fmt::join(parts, separator));
}

std::string Definition(const Tensor& map) {
  Printer printer;
  const std::string name = printer.NameOf(map);
  const std::string at = printer.List(map->variables);
  std::string text = printer.Statement(fmt::format("{}[{}]", name, at), map->body);
  const std::string domain = printer.Domain(map->variables);
  return domain.empty() ? text : text + " for " + domain;
}

}  // namespace radeonml::ir
