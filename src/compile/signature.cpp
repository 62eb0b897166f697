#include "compile/signature.h"

#include <algorithm>
#include <iterator>

namespace radeonml::compile {
namespace {

void AddShape(const Nested<Dims>& shape, Digester& digester, std::vector<Scalar>& symbols) {
  digester.Add(static_cast<uint64_t>(shape.kind()))
      .Add(shape.is_tensor() ? shape.tensor().size() : shape.items().size());
  if (shape.is_tensor())
    std::ranges::transform(shape.tensor(), std::back_inserter(symbols), Scalar::FromInt);
  for (const Nested<Dims>& item : shape.items()) AddShape(item, digester, symbols);
}

}  // namespace

Digest SplitOffSizes(const Signature& signature, std::vector<Scalar>& symbols) {
  symbols.clear();
  Digester digester;
  digester.Add(signature.inputs.size()).Add(signature.appended_to.size());
  for (const auto& [value, shape, growth] : signature.inputs) {
    digester.Add(value).Add(growth ? 2 * growth->axis + (growth->may_replace_rows ? 1 : 0) : -1);
    AddShape(shape, digester, symbols);
  }
  for (const std::optional<size_t> input : signature.appended_to)
    digester.Add(input.value_or(SIZE_MAX));
  for (const graph::ValueId output : signature.outputs) digester.Add(output);
  return digester.Finish();
}

}  // namespace radeonml::compile
