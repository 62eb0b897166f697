#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "executable/executable.h"

namespace radeonml::executable {

/// Where a tensor lies. The runtime supplies the buffer.
struct Address {
  Space space = Space::kInput;
  size_t index = 0;
  size_t offset = 0;
};

/// The numbers of an executable, for the sizes that it was given last.
class Instance {
 public:
  /// Returns false, and stays as it was, unless the symbols pass the guards. The same ones again
  /// cost a comparison. Every call must be for the same executable.
  bool Resize(const Executable& executable, std::span<const Scalar> symbols);

  /// As it was given them, but with 0 for each one that the executable does not read.
  std::vector<Scalar> Symbols(const Executable& executable) const;
  Scalar operator[](Formula formula) const { return values_[formula]; }
  const Address& AddressOf(size_t tensor) const { return addresses_[tensor]; }
  /// Whether the dispatches before that one must have finished.
  bool Waits(size_t dispatch) const { return waits_[dispatch]; }
  const std::vector<size_t>& scratch_blocks() const { return scratch_blocks_; }
  /// 0 if the per-size tensors are scratch.
  size_t per_size_bytes() const { return per_size_bytes_; }
  /// Both kinds together.
  size_t ScratchBytes() const;
  /// Whether a run leaves that dispatch out while the sizes stay.
  bool Skips(const Dispatch& dispatch) const { return dispatch.is_per_size && per_size_bytes_ > 0; }
  /// Null if no kernel can fault.
  const std::shared_ptr<const FaultTable>& faults() const { return faults_; }

 private:
  void Place(const Executable& executable);
  void Pack(const Executable& executable);
  void FindWaits(const Executable& executable);
  void UpdateFaults(const Executable& executable);

  bool is_valid_ = false;
  std::vector<Scalar> symbols_;  ///< Those that the executable reads.
  std::vector<Scalar> values_;
  std::vector<Scalar> candidates_;  ///< Kept for its capacity.
  std::vector<size_t> room_;        ///< That each tensor has in scratch or per-size memory.
  std::vector<Address> addresses_;
  std::vector<bool> waits_;
  std::vector<size_t> scratch_blocks_;
  size_t per_size_bytes_ = 0;
  std::vector<int64_t> lengths_;  ///< Of each check.
  std::shared_ptr<const FaultTable> faults_;
};

}  // namespace radeonml::executable
