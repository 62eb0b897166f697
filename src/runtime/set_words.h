// A kernel that changes a few words in the order of a queue, so that the host need not wait to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace radeonml::runtime {

/// The arguments of shaders/set_words.k. They fill the 128 bytes that every device can carry.
struct SetWords {
  enum class Action : uint32_t {  // NOLINT(performance-enum-size): the kernel reads a word.
    kWrite = 1,                   ///< Writes `count` of `words` to the target.
    kIncrement = 2,               ///< Adds 1 to the target.
    /// Copies `count` parameters from the current slot of the read-back buffer at `source`.
    kFetch = 4,
    /// Copies `count` fault words to the current slot of the target, a read-back buffer of
    /// `words[0]` slots, and moves on to the next.
    kPost = 8,
    /// Takes the count in a `StateGuard`'s record from `words[0]` to `words[1]`. If it held any
    /// other, the record's fault becomes `words[2]`. That fault then goes to `source`.
    kAdvance = 16,
    kSpoil = 32,    ///< Writes `words[0]` if the word at `source` holds a fault.
    kInherit = 64,  ///< Lowers the fault word that is the target to the one at `source`.
    kCopy = 128,    ///< Copies `count` vectors of 16 bytes, with a thread for each.
  };

  static constexpr int kThreads = 64;

  uint64_t target = 0;
  uint64_t source = 0;
  Action action = Action::kWrite;
  uint32_t count = 0;
  std::array<uint32_t, 26> words{};
};

/// That kernel for the CPU device, whose addresses are the host's.
void ApplyOnHost(const std::byte* arguments);

}  // namespace radeonml::runtime
