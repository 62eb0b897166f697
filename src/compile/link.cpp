#include "compile/link.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/parallel.h"
#include "compile/formula_builder.h"
#include "ir/interpreter.h"
#include "ir/printer.h"
#include "ir/traverse.h"
#include "ops/lowering.h"

namespace radeonml::compile {
namespace {

static_assert(ir::kNoOrigin == executable::kNoFault);

/// By serial, for `tensors` and all behind them. A digest covers what a tensor is computed from,
/// and how, so it is known before any weight is packed.
std::unordered_map<uint64_t, Digest> Digests(std::span<const ir::Tensor> tensors, int threads) {
  constexpr int64_t kWorthAThread = 1 << 16;
  const std::vector<ir::Tensor> all =
      ir::Reachable(tensors, [](const ir::Tensor&) { return false; });
  std::vector<HostTensor> large;
  for (const ir::Tensor& tensor : all) {
    if (tensor->constant && tensor->constant->count() >= kWorthAThread)
      large.push_back(*tensor->constant);
  }
  ParallelFor(
      large.size(), [&](size_t i) { large[i].ContentDigest(); }, threads);  // Each keeps its own.

  std::unordered_map<uint64_t, Digest> digests;
  for (const ir::Tensor& tensor : all) {
    Digester digester;
    digester.Add(static_cast<uint64_t>(tensor.dtype())).Add(tensor.Rank());
    for (const ir::Size& size : tensor.shape()) digester.Add(size.value());
    if (tensor->constant) {
      digester.Add(tensor->constant->ContentDigest());
    } else {
      const std::string definition = Definition(tensor);
      digester.Add(std::as_bytes(std::span(definition)));
    }
    for (const ir::Tensor& operand : tensor->operands) digester.Add(digests.at(operand.serial()));
    digests[tensor.serial()] = digester.Finish();
  }
  return digests;
}

executable::Fault FaultOf(const graph::CheckedModel* model, const graph::Node* node) {
  const ir::BadIndexError cause(ir::kNoOrigin, {});
  if (node == nullptr) return {cause.status(), cause.what(), false, {}, std::strlen(cause.what())};
  const Error error = ops::ErrorInNode(*model, *node, cause);
  if (ops::RequiresFinite(*node)) return {error.status(), error.what(), true};
  const std::string first_line = fmt::format("{}: {}", Describe(*node->location), cause.what());
  return {error.status(), error.what(), false, {}, first_line.size()};
}

class Linker {
 public:
  Linker(const Plan& plan, bool takes_hints) : plan_(plan), formulas_(takes_hints) {}

  Linked Run(const graph::CheckedModel* model) && {
    for (const ir::Expr& guard : plan_.guards) formulas_.Guard(guard);
    for (const Step& step : plan_.steps) AddDispatch(step);
    for (const ir::Expr& value : plan_.exports) linked_.exports.push_back(formulas_(value));
    const std::unordered_map<uint64_t, Digest> digests = Digests(plan_.constants, plan_.threads);
    for (const ir::Tensor& constant : plan_.constants) {
      linked_.constants.push_back({digests.at(constant.serial()), ByteSize(constant)});
    }
    std::vector<const graph::Node*> nodes;
    if (model != nullptr && !checks_.empty()) nodes = ops::AllNodes(*model);
    for (const auto& [origin, length] : checks_) {
      linked_.checks.push_back({origin, length});
      if (linked_.faults.contains(origin)) continue;
      linked_.faults[origin] = FaultOf(model, model != nullptr ? nodes.at(origin) : nullptr);
    }
    linked_.memory = plan_.memory;
    linked_.formulas = std::move(formulas_).Finish();
    for (const executable::Instruction& instruction : linked_.formulas) {
      if (instruction.op == Op::kParameter) linked_.symbols.push_back(instruction.operands[0]);
    }
    std::ranges::sort(linked_.symbols);
    return {std::move(linked_), std::move(numbers_)};
  }

 private:
  /// Notes a use by the next dispatch. The null tensor is the fault word.
  size_t Use(const ir::Tensor& tensor) {
    const size_t step = linked_.dispatches.size();
    const auto [number, is_new] =
        numbers_.try_emplace(tensor.IsNull() ? 0 : tensor.serial(), linked_.tensors.size());
    if (is_new) {
      const Address address = plan_.AddressOf({0, tensor});
      linked_.tensors.push_back({address.space, address.index, formulas_(address.offset),
                                 formulas_(tensor.IsNull() ? 0 : tensor.Bytes()), step});
      linked_.reads_run_number |= address.space == Space::kRunNumber;
    }
    linked_.tensors[number->second].last = step;
    return number->second;
  }

  void AddDispatch(const Step& step) {
    executable::Dispatch dispatch{.result = Use(step.group.result)};
    const Address& address = plan_.addresses.at(step.group.result.serial());
    if (address.space == Space::kCarried)
      linked_.allocations.push_back({dispatch.result, formulas_(address.most_bytes)});
    std::vector<size_t> operands;
    for (const ir::Tensor& operand : step.Operands()) operands.push_back(Use(operand));

    const auto is_per_size = [&](size_t number) {
      const executable::Tensor& tensor = linked_.tensors[number];
      return (tensor.space == Space::kScratch || tensor.space == Space::kPerSize) &&
             linked_.dispatches[tensor.first].is_per_size;
    };
    dispatch.is_per_size =
        step.kernel && address.space == Space::kScratch &&
        std::ranges::all_of(operands, [&](size_t number) {
          return linked_.tensors[number].space == Space::kConstant || is_per_size(number);
        });
    for (const size_t number : operands) {
      if (!dispatch.is_per_size && is_per_size(number))
        linked_.tensors[number].space = Space::kPerSize;
    }
    if (step.kernel) AddKernel(step, dispatch);
    linked_.dispatches.push_back(std::move(dispatch));
  }

  void AddKernel(const Step& step, executable::Dispatch& dispatch) {
    const codegen::Kernel& kernel = *step.kernel;
    dispatch.workgroups = formulas_(kernel.groups);
    dispatch.work = formulas_(kernel.work);
    dispatch.argument_bytes = kernel.source.argument_bytes;
    for (const auto& [offset, bytes, value] : kernel.uniforms) {
      dispatch.uniforms.push_back({offset, bytes, ComputeType(value.dtype()), formulas_(value)});
    }
    for (const auto& [offset, tensor] : kernel.pointers) {
      dispatch.relocations.push_back({offset, Use(tensor)});
      if (tensor.IsNull()) AddChecks(step.group);
    }
  }

  void AddChecks(const passes::FusedGroup& group) {
    std::vector<ir::Expr> roots = group.gemm ? group.gemm->Operands() : std::vector<ir::Expr>();
    roots.insert(roots.end(), {group.value, group.guard});
    for (const ir::Expr& root : roots) {
      ir::Visit(root, [&](const ir::Expr& expr) {
        if (expr.op() == Op::kToIndex && expr->checked_by != ir::kNoOrigin) {
          checks_.emplace(expr->checked_by, formulas_(expr.arg(1)));
        }
        return true;
      });
    }
  }

  const Plan& plan_;
  FormulaBuilder formulas_;
  executable::Executable linked_;
  std::unordered_map<uint64_t, size_t> numbers_;
  /// Each node that checks indices, with a length that they must stay below.
  std::set<std::pair<ir::Origin, executable::Formula>> checks_;
};

}  // namespace

Linked Link(const Plan& plan, const graph::CheckedModel* model, bool takes_hints) {
  return Linker(plan, takes_hints).Run(model);
}

}  // namespace radeonml::compile
