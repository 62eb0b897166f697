// The operators that the application computes.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "graph/custom_operator.h"
#include "graph/types.h"
#include "ir/interpreter.h"
#include "ops/common.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

graph::Type ExactType(DType dtype, const Shape& shape) {
  graph::Type type = graph::TensorType(dtype);
  type.shape.emplace();
  for (const int64_t size : shape.dims()) type.shape->push_back({size});
  return type;
}

/// Its sizes are symbolic, so that the kernels after it serve every shape.
Tensor Blank(const Node& node, int output, const graph::Type& type) {
  const graph::Type& loaded = node.OutputType(output);
  const auto is_set = [](const graph::Dim& dim) { return dim.size.has_value(); };
  node.Require(type.shape && std::ranges::all_of(*type.shape, is_set),
               "the application's shape function left output {} as {}", output, Describe(type));
  node.Require(!graph::ElementsConflict(type, loaded) && !graph::ShapesConflict(type, loaded),
               "the application's shape function makes output {} {}, but at load it made it {}",
               output, Describe(type), Describe(loaded));
  Shape shape;
  for (int axis = 0; const graph::Dim& dim : *type.shape) {
    const bool is_fixed = loaded.shape && (*loaded.shape)[axis++].size;
    shape.push_back(is_fixed ? *dim.size : Size::Symbolic(*dim.size));
  }
  return Zeros(CarrierOf(type.dtype), CheckedShape(node, shape));
}

HostTensor Reinterpreted(const HostTensor& tensor, DType dtype) {
  return {dtype, tensor.dims(), tensor.bytes(), std::make_shared<HostTensor>(tensor)};
}

std::vector<Tensor> Custom(const Node& node) {
  const graph::Node& definition = node.definition();
  HostCall call;
  std::vector<graph::Type> types(node.InputCount());
  // The host has the weights already.
  std::vector<std::optional<HostTensor>> constants(node.InputCount());
  for (int i = 0; i < node.InputCount(); ++i) {
    if (!node.HasInput(i)) continue;
    const Tensor& x = node.Input(i);
    types[i] = ExactType(node.InputType(i), x.shape());
    if (x->constant) {
      constants[i] = Reinterpreted(*x->constant, types[i].dtype);
    } else {
      call.inputs.push_back(x);
    }
  }
  const std::vector<graph::Type> outputs =
      definition.custom->Infer(definition, types, node.OutputCount());
  for (int i = 0; i < node.OutputCount(); ++i) call.blanks.push_back(Blank(node, i, outputs[i]));

  call.function = [&definition, origin = node.origin(), types, constants,
                   outputs](std::vector<HostTensor> read) {
    std::vector<std::optional<HostTensor>> inputs = constants;
    for (size_t i = 0, next = 0; i < inputs.size(); ++i) {
      if (!inputs[i] && IsKnown(types[i])) inputs[i] = Reinterpreted(read[next++], types[i].dtype);
    }
    try {
      return definition.custom->Compute(definition, inputs, outputs);
    } catch (const Error& error) {
      throw NodeError(origin, error.status(), error.what());
    }
  };
  return node.surroundings().CallHost(std::move(call));
}

}  // namespace

Family CustomOperators() { return {{"radeonml:Custom", Custom}}; }

}  // namespace radeonml::ops
