#include "ops/precision.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string_view>
#include <unordered_map>

namespace radeonml::ops {
namespace {

using graph::CheckedModel;
using graph::ValueId;
using Ids = std::unordered_set<ValueId>;
using Nodes = std::span<const graph::Node* const>;

bool IsNarrow(DType dtype) { return ComputeType(dtype) != dtype; }

bool IsNarrow(const CheckedModel& model, ValueId id) {
  if (id == graph::kNoValue) return false;
  const graph::Type& type = model.values[id].type;
  return type.kind == graph::Type::Kind::kTensor && IsNarrow(type.dtype);
}

/// The lowering gives a tensor its origin once its node is done.
bool IsOfThisOperator(const ir::Tensor& x) {
  return x->IsMap() && !x->is_stored && x->origin == ir::kNoOrigin;
}

bool IsOneOf(const graph::Node& node, std::initializer_list<std::string_view> ops) {
  return node.domain.empty() && std::ranges::count(ops, node.op) > 0;
}

bool IsGemm(const graph::Node& node) {
  return IsOneOf(node, {"MatMul", "Gemm", "Einsum"}) ||
         (node.domain == "com.microsoft" && node.op == "FusedMatMul");
}

bool ReadsOnlySizes(const graph::Node& node) { return IsOneOf(node, {"Shape", "Size"}); }

bool IsReduction(const graph::Node& node) {
  return IsOneOf(node, {"ReduceMax", "ReduceMean", "ReduceSum", "ReduceSumSquare"});
}

bool IsArithmetic(const graph::Node& node) {
  return IsReduction(node) || IsOneOf(node, {"Add", "Sub", "Mul", "Div", "Neg", "Tanh"});
}

/// Whether a chain of wide values may go on through it.
bool IsLink(const CheckedModel& model, const graph::Node& node) {
  if (IsOneOf(node, {"Cast"})) {
    return IsIdleCast(model, node) || model.values[node.outputs[0]].type.dtype == DType::kFloat32;
  }
  return IsArithmetic(node) || IsOneOf(node, {"Clip", "Max", "Min", "Where", "Identity", "Reshape",
                                              "Squeeze", "Transpose", "Unsqueeze"});
}

bool IsRoot(const CheckedModel& model, const graph::Node& node) {
  if (!IsOneOf(node, {"Pow"})) return IsOneOf(node, {"Sqrt"});
  const auto& exponent = model.values[node.inputs[1]].constant;
  return exponent && IsFloat(exponent->dtype()) && exponent->count() == 1 &&
         std::fabs(exponent->At(0).AsFloat()) == 0.5;
}

/// How far along a chain a value is.
enum class Stage : uint8_t { kOutside, kTerms, kReduced };

/// From a node whose result may be beyond 16 bits, to one that brings it back into range.
struct Chain {
  bool (*starts)(const CheckedModel&, const graph::Node&);
  bool (*ends)(const CheckedModel&, const graph::Node&, Stage input);
};

constexpr Chain kScores = {
    [](const CheckedModel&, const graph::Node& node) { return IsGemm(node); },
    [](const CheckedModel&, const graph::Node& node, Stage input) {
      return IsOneOf(node, {"Softmax", "LogSoftmax"}) ||
             (input == Stage::kReduced && IsOneOf(node, {"Exp"}));
    }};

constexpr Chain kSquares = {[](const CheckedModel& model, const graph::Node& node) {
                              if (IsOneOf(node, {"Mul"})) return node.inputs[0] == node.inputs[1];
                              return IsOneOf(node, {"Pow", "ReduceSumSquare"}) &&
                                     !IsRoot(model, node);
                            },
                            [](const CheckedModel& model, const graph::Node& node, Stage input) {
                              return input == Stage::kReduced && IsRoot(model, node);
                            }};

/// Adds the values that come from a start of the chain, and that go nowhere but to its ends.
void AddChains(const Chain& chain, const CheckedModel& model, Nodes nodes, Ids escaping,
               Ids& wide) {
  std::unordered_map<ValueId, Stage> stages;
  for (const graph::Node* node : nodes) {
    Stage stage = chain.starts(model, *node) ? Stage::kTerms : Stage::kOutside;
    if (stage == Stage::kOutside && IsLink(model, *node)) {
      for (const ValueId input : node->inputs) stage = std::max(stage, stages[input]);
    }
    if (stage == Stage::kOutside) continue;
    stages[node->outputs[0]] = IsReduction(*node) ? Stage::kReduced : stage;
  }
  for (const graph::Node* node : nodes | std::views::reverse) {
    const ValueId output = node->outputs[0];
    const bool is_inside = stages[output] != Stage::kOutside && !escaping.contains(output);
    if (is_inside && IsNarrow(model, output)) wide.insert(output);
    if (ReadsOnlySizes(*node) || (is_inside && !chain.starts(model, *node))) continue;
    for (const ValueId input : ReadBy(*node)) {
      if (!chain.ends(model, *node, stages[input])) escaping.insert(input);
    }
  }
}

/// Adds the results of arithmetic that only such nodes of the same function body read.
void AddFunctionBodies(const CheckedModel& model, Nodes nodes, const Ids& outputs, Ids& wide) {
  std::unordered_map<ValueId, const graph::Location*> bodies;
  for (const graph::Node* node : nodes) {
    for (const ValueId input : ReadsOnlySizes(*node) ? std::vector<ValueId>{} : ReadBy(*node)) {
      const auto body = bodies.find(input);
      if (body != bodies.end() && (body->second != node->location.get() || !IsLink(model, *node))) {
        bodies.erase(body);
      }
    }
    const ValueId output = node->outputs[0];
    if (IsArithmetic(*node) && IsNarrow(model, output) && !outputs.contains(output)) {
      bodies[output] = node->location.get();
    }
  }
  for (const ValueId id : bodies | std::views::keys) wide.insert(id);
}

}  // namespace

ir::Tensor Retyped(const ir::Tensor& x, DType to) {
  if (x.dtype() == to) return x;
  return ir::Map(x.shape(), [&](const ir::Index& at) {
    return Narrow(IsOfThisOperator(x) ? x.Inlined(at) : x[at], to);
  });
}

ir::Tensor Unrounded(const ir::Tensor& x) {
  return IsOfThisOperator(x) ? Retyped(x, ComputeType(x.dtype())) : x;
}

bool IsIdleCast(const CheckedModel& model, const graph::Node& node) {
  return IsOneOf(node, {"Cast"}) &&
         model.values[node.inputs[0]].type.dtype == model.values[node.outputs[0]].type.dtype;
}

WideValues::WideValues(const CheckedModel& model, Nodes nodes, std::span<const ValueId> outputs)
    : model_(model) {
  const auto is_narrow = [&](const graph::Node* node) { return IsNarrow(model, node->outputs[0]); };
  if (std::ranges::none_of(nodes, is_narrow)) return;
  const Ids visible(outputs.begin(), outputs.end());
  for (const Chain& chain : {kScores, kSquares}) AddChains(chain, model, nodes, visible, ids_);
  AddFunctionBodies(model, nodes, visible, ids_);
}

bool WideValues::Concern(const graph::Node& node) const {
  const auto is_wide = [&](ValueId id) { return ids_.contains(id); };
  return std::ranges::any_of(node.inputs, is_wide) || std::ranges::any_of(node.outputs, is_wide);
}

Values WideValues::Inputs(const graph::Node& node, Values inputs) const {
  // A GEMM accumulates in float32 anyway, and matrix units need its operands narrow.
  if (IsGemm(node)) return inputs;
  for (Value& input : inputs) {
    const ir::Tensor x = input.tensor();
    if (x.IsNull() || !IsNarrow(x.dtype())) continue;
    input = ir::Map(x.shape(), [&](const ir::Index& at) { return Widen(x[at]); });
  }
  return inputs;
}

ir::Tensor WideValues::Result(ValueId output, const ir::Tensor& result) const {
  const DType declared = model_.values[output].type.dtype;
  return Retyped(result, ids_.contains(output) ? ComputeType(declared) : declared);
}

}  // namespace radeonml::ops
