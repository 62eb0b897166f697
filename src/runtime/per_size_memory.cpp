#include "runtime/per_size_memory.h"

#include <algorithm>
#include <set>
#include <utility>

namespace radeonml::runtime {

PerSizeMemory::PerSizeMemory(const executable::Executable& executable) {
  std::set<executable::Formula> formulas;
  for (const executable::Dispatch& dispatch : executable.dispatches) {
    if (!dispatch.is_per_size) continue;
    formulas.insert({dispatch.workgroups, executable.tensors[dispatch.result].bytes});
    for (const executable::Uniform& uniform : dispatch.uniforms) formulas.insert(uniform.value);
    for (const auto& [offset, tensor] : dispatch.relocations) {
      may_fault_ |= executable.tensors[tensor].space == executable::Space::kFaultWord;
    }
  }
  formulas_.assign(formulas.begin(), formulas.end());
}

void PerSizeMemory::Replace(std::shared_ptr<device::Buffer> buffer) {
  computed_for_.clear();
  buffer_ = std::move(buffer);
}

void PerSizeMemory::Provide(const executable::Instance& instance, CommandList& list,
                            const std::function<void()>& encode) {
  list.Keep(buffer_);
  if (list.is_lent()) list.Keep(loan_);
  const bool is_lent = loan_.use_count() > 1;
  const bool is_same_list = std::exchange(last_list_, list.serial()) == list.serial();
  const auto value_of = [&](executable::Formula formula) { return instance[formula]; };
  if ((is_same_list || (is_sent_ && !is_lent)) &&
      std::ranges::equal(formulas_, computed_for_, {}, value_of))
    return;

  computed_for_.clear();
  changes_within_lists_ |= is_same_list;
  const auto compute = [&] {
    if (may_fault_)
      list.Set({.target = buffer_->address(), .count = 1, .words = {executable::kNoFault}});
    encode();
  };
  // Sent ahead, they leave the list as all later runs will have it, so it is recorded only once.
  is_sent_ = list.goes_to_queue() && !is_lent && !changes_within_lists_;
  is_sent_ ? list.SendAhead(compute) : compute();
  computed_for_.resize(formulas_.size());
  std::ranges::transform(formulas_, computed_for_.begin(), value_of);
}

void PerSizeMemory::ReportTo(uint64_t fault_word, CommandList& list) const {
  if (!may_fault_) return;
  list.Set(
      {.target = fault_word, .source = buffer_->address(), .action = SetWords::Action::kInherit});
}

}  // namespace radeonml::runtime
