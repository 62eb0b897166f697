// Loads and stores. The polynomial of an offset shows which are contiguous, strided or gathered.

#include <algorithm>
#include <utility>

#include "codegen/cpu/translator.h"
#include "ir/polynomial.h"

namespace radeonml::codegen::cpu {

using namespace code;
using ir::Expr;

namespace {

/// What one step of a side's variable adds to `part`, or null if that is not always the same.
Expr StrideOf(const ir::Polynomial& part, const std::function<bool(const Expr&)>& varies) {
  Expr stride = ir::IndexLiteral(0);
  for (ir::Term term : part.terms) {
    const auto factor = std::ranges::find_if(term.factors, varies);
    if (factor->op() != Op::kVariable) return {};
    term.factors.erase(factor);
    if (std::ranges::any_of(term.factors, varies)) return {};
    stride = stride + term.ToExpr();
  }
  return stride;
}

DType BitsOfWidth(int bytes) {
  return bytes == 1   ? DType::kUInt8
         : bytes == 2 ? DType::kUInt16
         : bytes == 4 ? DType::kInt32
                      : DType::kInt64;
}

}  // namespace

void Translator::BindArray(const Expr& placeholder, int array, const ir::Index& variables) {
  Expr all = ir::IndexLiteral(0);
  for (const Expr& variable : variables) all = all + variable;
  assembler_.Bind(placeholder, assembler_.BindingOf(all));
  arrays_[placeholder->serial] = array;
}

Address Translator::AddressOf(const ir::Tensor& tensor, const Expr& position) {
  const ir::Polynomial offset = ir::Polynomial::Of(position);
  std::array<ir::Polynomial, 4> parts = {{{.constant = offset.constant}}};  // By how they vary.
  for (const ir::Term& term : offset.terms) {
    parts.at(static_cast<size_t>(VariesOf(term.ToExpr()))).terms.push_back(term);
  }
  const auto& [base, by_row, by_column, by_both] = parts;
  const auto side = [&](const ir::Polynomial& part) {
    const Expr stride = StrideOf(part, [&](const Expr& x) { return VariesOf(x) != Varies::kNot; });
    return (*this)(stride.IsNull() ? part.ToExpr() : stride);
  };
  return {.tensor = context_.PointerTo(tensor),
          .count = (*this)(tensor.shape().Count().expr()),
          .base = (*this)(base.ToExpr()),
          .row = side(by_row),
          .column = by_both.terms.empty() ? side(by_column)
                                          : (*this)(by_column.ToExpr() + by_both.ToExpr())};
}

ValueId Translator::Load(const Expr& load) {
  return assembler_.Emit(
      {.code = Code::kLoad,
       .varies = VariesOf(load),
       .address = AddressOf(ir::Tensor(load->tensor), context_.layouts().Offset(load))},
      BitWidth(load.dtype()) / 8);
}

ProgramId Translator::Store(const ir::Tensor& result, const Effect& effect) {
  const auto& [offset, value, guard] = effect;
  const Address address = AddressOf(result, offset);
  const ValueId holds = guard.Is(ir::Bool(true)) ? kNone : (*this)(guard);
  if (holds != kNone) assembler_.Restrict(guard);
  // What is only moved keeps its bits.
  const bool is_moved = value.op() == Op::kLoad && value.dtype() == result.dtype();
  return Finish(address,
                is_moved ? Load(value) : EmitNarrow(assembler_, result.dtype(), (*this)(value)),
                holds);
}

ProgramId Translator::StoreInArray(int array, const Expr& value) {
  return Finish({.array = array}, (*this)(value), kNone);
}

/// The last operation writes straight to memory where it can.
ProgramId Translator::Finish(const Address& address, ValueId value, ValueId guard) {
  const Varies varies = assembler_.OpenSides();
  const int bytes = assembler_[value].bytes;
  const bool has_other_use =
      value == guard || value == address.base || value == address.row || value == address.column;
  Instruction store =
      (has_other_use ? std::nullopt : assembler_.Retract(value, varies))
          .value_or(Instruction{.varies = varies,
                                .function = {Function::Form::kCopy, Op::kLiteral,
                                             BitsOfWidth(bytes), BitsOfWidth(bytes)},
                                .operands = {value, kNone, kNone, kNone, kNone}});
  store.code = Code::kStore;
  store.address = address;
  store.guard = guard;
  assembler_.Emit(store, bytes);
  return context_.Add(std::move(assembler_).Finish());
}

}  // namespace radeonml::codegen::cpu
