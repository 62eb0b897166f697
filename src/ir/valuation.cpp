#include "ir/valuation.h"

namespace radeonml::ir {

Scalar Valuation::operator()(const Expr& uniform) {
  if (!symbols_ || uniform.IsLiteral()) return uniform.Value();
  if (uniform.op() == Op::kParameter) {
    return uniform->definition.IsNull() ? (*symbols_)[uniform->symbol]
                                        : (*this)(uniform->definition);
  }
  if (const auto known = known_.find(uniform.id()); known != known_.end()) return known->second;
  const Scalar value = Evaluate(*uniform, [this](const Expr& x) { return (*this)(x); });
  return known_[uniform.id()] = value;
}

Dims Valuation::operator()(const Shape& shape) {
  Dims dims;
  for (const Size& size : shape) dims.push_back((*this)(size.expr()).AsInt());
  return dims;
}

}  // namespace radeonml::ir
