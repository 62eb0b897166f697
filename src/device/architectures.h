// What we know of families of GPUs beyond what their drivers report.
#pragma once

#include <cstdint>
#include <string_view>

namespace radeonml::device {

/// PCI's numbers, which Vulkan uses.
namespace vendor {
inline constexpr uint32_t kAmd = 0x1002;
inline constexpr uint32_t kIntel = 0x8086;
inline constexpr uint32_t kNvidia = 0x10de;
inline constexpr uint32_t kQualcomm = 0x5143;
}  // namespace vendor

/// The facts that tell one family from another.
struct Identity {
  uint32_t vendor = 0;
  std::string_view name;
  uint32_t narrowest_subgroup = 0;
  /// Whether it accelerates dot products of signed with unsigned bytes.
  bool has_mixed_dot_products = false;
};

struct Architecture {
  /// Whether its matrix instructions, if the driver offers any, beat the `tiled` schedule.
  bool has_fast_matrix_units = true;
  bool has_few_registers = false;
  /// Whether its matrix units may be faster with float16 accumulators than with float32 ones.
  bool gains_by_float16_accumulators = true;
};

Architecture ArchitectureOf(const Identity& card);

}  // namespace radeonml::device
