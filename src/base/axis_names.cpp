#include "base/axis_names.h"

#include <algorithm>
#include <array>

namespace radeonml {
namespace {

constexpr auto kLetters = std::to_array<std::string_view>(
    {"", "C", "HW", "NC", "CHW", "HWC", "NCHW", "NHWC", "OIHW", "HWIO"});

}  // namespace

std::string_view Letters(AxisNames names) { return kLetters.at(static_cast<size_t>(names)); }

std::optional<AxisNames> AxisNamesSpelled(std::string_view letters) {
  const auto found = std::ranges::find(kLetters, letters);
  if (found == kLetters.end()) return std::nullopt;
  return static_cast<AxisNames>(found - kLetters.begin());
}

std::optional<AxisNames> PlainAxisNames(size_t rank) {
  using enum AxisNames;
  static constexpr std::array kByRank = {kScalar, kC, kNC, kCHW, kNCHW};
  return rank < kByRank.size() ? std::optional(kByRank[rank]) : std::nullopt;
}

}  // namespace radeonml
