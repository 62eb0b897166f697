#include "passes/fusion.h"

#include <unordered_set>

#include "ir/rounding.h"
#include "passes/worklist.h"

namespace radeonml::passes {

bool IsFolded(const ir::Tensor& tensor) {
  // A map that loads nothing, such as a fill, costs less to compute than to load.
  return tensor->knowledge == ir::Knowledge::kConstant &&
         (!tensor->IsMap() || !tensor->operands.empty());
}

std::vector<FusedGroup> Fuse(std::span<const ir::Tensor> results, const TensorPredicate& is_stored,
                             const TensorPredicate& on_host, const Arithmetic& arithmetic) {
  const auto is_leaf = [&](const ir::Tensor& tensor) {
    return IsFolded(tensor) || is_stored(tensor);
  };
  std::unordered_set<uint64_t> must_store;
  for (const ir::Tensor& result : results) must_store.insert(result.serial());

  Worklist worklist;
  for (const ir::Tensor& tensor : ir::Reachable(results, is_leaf)) {
    if (is_leaf(tensor)) continue;
    Work& work = worklist.emplace_back(Work{tensor, tensor->body, tensor->origin});
    work.on_host = on_host(tensor);
    if (!work.on_host) continue;
    work.group = work.PlainGroup(work.body);
    for (const ir::Tensor& operand : tensor->operands) must_store.insert(operand.serial());
  }
  for (Work& work : worklist) {
    work.must_store = work.tensor->is_stored || must_store.contains(work.tensor.serial());
  }

  FindAttention(worklist);
  if (!arithmetic.has_slow_bytes) DeferDequantization(worklist);
  MergeProjections(worklist);
  SplitIntoPhases(worklist, arithmetic);
  ShapeReductions(worklist, arithmetic);
  FuseEpilogues(worklist, arithmetic);
  InlineProducers(worklist);

  std::vector<FusedGroup> groups;
  for (Work& work : worklist) {
    if (!work.group) continue;
    work.group->origins.erase(ir::kNoOrigin);
    work.group->value = ir::WithoutFinalRounding(work.group->value);
    groups.push_back(std::move(*work.group));
  }
  return groups;
}

}  // namespace radeonml::passes
