#include "compile/slots.h"

#include <unordered_set>
#include <vector>

namespace radeonml::compile {

size_t Slots::Take() { return free_.empty() ? count_++ : free_.extract(free_.begin()).value(); }

void Slots::Sweep(std::span<const ir::Tensor> live) {
  std::unordered_set<uint64_t> serials;
  for (const ir::Tensor& tensor : live) serials.insert(tensor.serial());
  std::erase_if(stored_, [&](const auto& entry) {
    return entry.second.space == Space::kCarried && !serials.contains(entry.first);
  });
  swept_size_ = stored_.size();

  // Several tensors may lie in one stack.
  std::vector<bool> is_taken(count_);
  for (const size_t slot : held_) is_taken[slot] = true;
  for (const auto& [serial, address] : stored_) {
    if (address.space == Space::kCarried) is_taken[address.index] = true;
  }
  for (size_t slot = 0; slot < count_; ++slot) {
    if (!is_taken[slot]) free_.insert(slot);
  }
}

bool Slots::IsWorthSweeping() const {
  constexpr size_t kShare = 64;
  return stored_.size() >= swept_size_ + swept_size_ / kShare;
}

}  // namespace radeonml::compile
