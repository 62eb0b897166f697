#pragma once

#include <cstddef>
#include <set>
#include <span>

#include "compile/plan.h"

namespace radeonml::compile {

/// Which tensors are in memory at a point of a trace. A *slot* is the buffer of a carried tensor.
class Slots {
 public:
  const Addresses& stored() const { return stored_; }
  bool Has(const ir::Tensor& tensor) const { return stored_.contains(tensor.serial()); }
  void Store(const ir::Tensor& tensor, const Address& address) {
    stored_[tensor.serial()] = address;
  }
  void Store(Addresses addresses) { stored_.merge(addresses); }

  size_t Take();
  /// A slot that is held stays taken, even if no live tensor lies in it.
  void Hold(size_t slot) { held_.insert(slot); }
  void Release(size_t slot) { held_.erase(slot); }

  /// Forgets the carried tensors that are not `live`, and frees their slots.
  void Sweep(std::span<const ir::Tensor> live);
  /// A loop that is unrolled may keep a tensor from each of its trips. Sweeping only once they have
  /// grown by a share keeps its time linear.
  bool IsWorthSweeping() const;

 private:
  Addresses stored_;
  size_t swept_size_ = 0;
  size_t count_ = 0;
  std::set<size_t> free_;
  std::set<size_t> held_;
};

}  // namespace radeonml::compile
