#include "compile/host_bytes.h"

#include <vector>

#include "ir/traverse.h"

namespace radeonml::compile {
namespace {

// With what the allocator adds, and what the executable and its instance have for each.
constexpr size_t kExpressionBytes = 2 * sizeof(ir::ExprNode);
constexpr size_t kTensorBytes = 4 * sizeof(ir::TensorNode);
constexpr size_t kStepBytes = 4 * sizeof(Step);
constexpr size_t kPlanBytes = 4096;

}  // namespace

size_t HostBytes::Of(const ir::Expr& root) {
  size_t bytes = 0;
  Visit(root, [&](const ir::Expr& expr) {
    const bool is_new = expressions_.insert(expr.id()).second;
    bytes += is_new ? kExpressionBytes : 0;
    return is_new;
  });
  return bytes;
}

size_t HostBytes::Of(const Plan& plan) {
  expressions_ = {};
  size_t bytes = kPlanBytes;
  std::vector<ir::Tensor> results = plan.constants;
  for (const Step& step : plan.steps) {
    results.push_back(step.group.result);
    bytes += kStepBytes + Of(step.group.value);
    if (!step.kernel) continue;
    bytes += step.kernel->source.text.size();
    for (const codegen::Uniform& uniform : step.kernel->uniforms) bytes += Of(uniform.value);
    if (!step.group.gemm) continue;
    for (const ir::Expr& operand : step.group.gemm->Operands()) bytes += Of(operand);
  }
  for (const ir::Expr& guard : plan.guards) bytes += Of(guard);
  const auto is_counted = [&](const ir::Tensor& tensor) {
    return tensors_.contains(tensor.serial());
  };
  for (const ir::Tensor& tensor : ir::Reachable(results, is_counted)) {
    if (!tensors_.insert(tensor.serial()).second) continue;
    bytes += kTensorBytes + (tensor->IsMap() ? Of(tensor->body) : 0);
  }
  return bytes;
}

}  // namespace radeonml::compile
