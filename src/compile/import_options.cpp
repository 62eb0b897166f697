#include "compile/import_options.h"

#include "compile/boundary.h"
#include "ir/interpreter.h"
#include "ops/lowering.h"
#include "ops/registry.h"

namespace radeonml::compile {
namespace {

bool HasLowering(std::string_view domain, std::string_view op) {
  return ops::FindOperator(domain, op) != nullptr;
}

HostTensor Evaluate(const graph::CheckedModel& model) {
  const auto interpret = [](const ir::Tensor& tensor) { return ir::Interpret(tensor); };
  ops::StringTable strings;
  ops::Lowering lowering(model, {interpret}, strings, ir::Input(DType::kUInt32, {}));
  return interpret(lowering.Lower(model.graph.outputs).front().tensor());
}

}  // namespace

frontend::Options ImportOptions() {
  return {.has_lowering = HasLowering, .supports_type = CanCarry, .evaluate = Evaluate};
}

}  // namespace radeonml::compile
