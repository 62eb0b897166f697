#include "device/architectures.h"

#include <algorithm>
#include <array>

namespace radeonml::device {
namespace {

/// The cards built on TU116 and TU117, which run Turing's matrix instructions without tensor cores.
bool IsSmallTuring(const Identity& card) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"GTX 16", "MX450", "MX550", " T400", " T500", " T550",
                                       " T600", " T1000", " T1200", " T2000"});
  return std::ranges::any_of(kNames, [&](std::string_view name) {
    return card.name.find(name) != std::string_view::npos;
  });
}

struct Row {
  uint32_t vendor;
  bool (*matches)(const Identity&);
  Architecture architecture;
};

/// The first row that matches applies. For any other card, we trust what its driver reports.
constexpr auto kRows = std::to_array<Row>({
    // Before RDNA 3, which brought both those dot products and the matrix units. AMD's own driver
    // emulates cooperative matrices on RDNA 1 and 2.
    {vendor::kAmd,
     [](const Identity& card) { return !card.has_mixed_dot_products; },
     {.has_fast_matrix_units = false}},
    {vendor::kAmd, [](const Identity&) { return true; }, {.gains_by_float16_accumulators = false}},
    // Before Xe2, whose subgroups start at 16 lanes. Iris Xe and Meteor Lake emulate cooperative
    // matrices. Arc's A series has the units, but a subgroup's 4 KiB of registers hold no tile that
    // would keep them busy.
    {vendor::kIntel,
     [](const Identity& card) { return card.narrowest_subgroup < 16; },
     {.has_fast_matrix_units = false, .has_few_registers = true}},
    {vendor::kIntel,
     [](const Identity&) { return true; },
     {.has_few_registers = true, .gains_by_float16_accumulators = false}},
    {vendor::kNvidia, IsSmallTuring, {.has_fast_matrix_units = false}},
    // Adreno emulates them.
    {vendor::kQualcomm, [](const Identity&) { return true; }, {.has_fast_matrix_units = false}},
});

}  // namespace

Architecture ArchitectureOf(const Identity& card) {
  const auto row = std::ranges::find_if(
      kRows, [&](const Row& each) { return each.vendor == card.vendor && each.matches(card); });
  return row != kRows.end() ? row->architecture : Architecture();
}

}  // namespace radeonml::device
