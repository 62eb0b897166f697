#pragma once

#include <cstdint>

namespace radeonml {

/// Mixes `value` into a running hash, with SplitMix64's finaliser.
constexpr uint64_t HashCombine(uint64_t hash, uint64_t value) {
  uint64_t x = (hash ^ (hash >> 29U)) * 0x9E3779B97F4A7C15U + value + 1;
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

}  // namespace radeonml
