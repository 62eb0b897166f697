#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/memory.h"
#include "program/link.h"

namespace cuda_sim {

/// The memory that the threads of one launch may touch.
class Reach {
 public:
  Reach(const Memory& memory, const Link& link, Range stacks, Range parameters,
        size_t dynamic_bytes);

  /// The object that holds an access, of any state space.
  std::optional<Range> Find(Address address, size_t size, bool is_store);
  std::optional<Range> FindGlobal(Address address, size_t size) const;
  std::optional<Range> FindShared(Address address, size_t size);

  /// Says what lies at an address that was not found.
  const char* Describe(Address address) const;

  /// Makes shared memory fresh, for the next group.
  void PoisonShared();

 private:
  const Memory& memory_;
  const Link& link_;
  Range stacks_, parameters_;
  /// A program holds the shared variables of all its kernels. These are the ones to poison.
  std::vector<Range> used_;
};

}  // namespace cuda_sim
