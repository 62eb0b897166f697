#include "ops/algorithms/philox.h"

#include <cstdint>

#include "ops/bits.h"

namespace radeonml::ops {
namespace {

constexpr int kRounds = 10;
constexpr std::array<uint32_t, 2> kMultipliers = {0xD2511F53, 0xCD9E8D57};
constexpr std::array<uint32_t, 2> kKeySteps = {0x9E3779B9, 0xBB67AE85};

}  // namespace

std::array<Expr, 4> Philox(std::array<Expr, 4> counter, std::array<Expr, 2> key) {
  const auto low = [](const Expr& product) { return Cast(product, DType::kUInt32); };
  for (int round = 0; round < kRounds; ++round) {
    const Expr a = Cast(counter[0], DType::kUInt64) * kMultipliers[0];
    const Expr b = Cast(counter[2], DType::kUInt64) * kMultipliers[1];
    counter = {low(b >> 32) ^ counter[1] ^ key[0], low(b), low(a >> 32) ^ counter[3] ^ key[1],
               low(a)};
    key = {key[0] + kKeySteps[0], key[1] + kKeySteps[1]};
  }
  return counter;
}

}  // namespace radeonml::ops
