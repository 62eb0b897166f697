#include "import/value_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "import/describe.h"
#include "import/text.h"
#include "import/types.h"

namespace radeonml::import {

ValueId ValueTable::Add(Value value, Origin origin) {
  values_.push_back(std::move(value));
  origins_.push_back(std::move(origin));
  return size() - 1;
}

ValueId ValueTable::AddConstant(std::string name, HostTensor tensor, Origin origin) {
  return Add({std::move(name), TypeOf(tensor), std::move(tensor)}, std::move(origin));
}

const HostTensor* ValueTable::FixedValue(ValueId id) const {
  return values_[id].constant && !origins_[id].is_input ? &*values_[id].constant : nullptr;
}

std::string ValueTable::DescribeOrigin(ValueId id) const {
  if (origins_[id].producer) return "from " + DescribeBriefly(*origins_[id].producer);
  if (origins_[id].is_input) return "an input of the graph";
  return values_[id].constant ? "an initializer" : "with no valid definition";
}

std::vector<std::string> ValueTable::Tabulate(std::span<const ValueId> ids,
                                              std::span<const std::string> labels) const {
  constexpr size_t kMaxRows = 16;
  std::vector<std::array<std::string, 4>> rows;
  std::array<size_t, 3> widths{};
  for (size_t i = 0; i < std::min(ids.size(), kMaxRows); ++i) {
    if (ids[i] == kNoValue) continue;
    const Value& value = values_[ids[i]];
    rows.push_back({labels[i], Quote(value.name), Describe(value.type), DescribeOrigin(ids[i])});
    for (size_t c = 0; c < widths.size(); ++c) {
      widths[c] = std::max(widths[c], rows.back()[c].size());
    }
  }
  std::vector<std::string> lines;
  lines.reserve(rows.size() + 1);
  for (const auto& row : rows) {
    lines.push_back(fmt::format("{:{}}  {:{}}  {:{}}   {}", row[0], widths[0], row[1], widths[1],
                                row[2], widths[2], row[3]));
  }
  if (ids.size() > kMaxRows) lines.push_back(fmt::format("and {} more", ids.size() - kMaxRows));
  return lines;
}

std::vector<Value> ValueTable::Release() && {
  return {std::make_move_iterator(values_.begin()), std::make_move_iterator(values_.end())};
}

}  // namespace radeonml::import
