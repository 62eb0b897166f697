#pragma once

#include <cstdint>

namespace radeonml::filter {

/// How a network takes colour, and gives it. `rml_transfer` defines each, in this order.
enum class TransferFunction : uint8_t { kLinear, kSrgb, kToneMap, kPerceptual, kLog, kSigned };

/// Whether colour is exposed and encoded as HDR, given whether it lies between 0 and 1.
constexpr bool TakesAsHdr(TransferFunction transfer, bool is_ldr) {
  using enum TransferFunction;
  if (transfer == kSrgb || transfer == kSigned) return false;
  return transfer == kPerceptual || transfer == kLog || !is_ldr;
}

}  // namespace radeonml::filter
