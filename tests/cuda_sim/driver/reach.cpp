#include "driver/reach.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace cuda_sim {
namespace {

/// An access at a constant index is not reported. Only a small variable gets no other kind.
constexpr size_t kSmallVariable = 64;

std::span<const Variable> Variables(const Link& link) {
  return {link.variables, link.variable_count};
}

/// Shared variables are those without an initialiser, which the linker puts last.
bool IsShared(const Link& link, const Variable& variable) {
  return variable.address >= link.constants.end;
}

Range RangeOf(const Variable& variable) {
  return {variable.address, variable.address + variable.size};
}

void Poison(Range range) { std::memset(Pointer(range.begin), kPoison, range.end - range.begin); }

}  // namespace

Reach::Reach(const Memory& memory, const Link& link, Range stacks, Range parameters,
             size_t dynamic_bytes)
    : memory_(memory), link_(link), stacks_(stacks), parameters_(parameters) {
  used_.push_back({link.dynamic_shared, link.dynamic_shared + dynamic_bytes});
  for (const Variable& variable : Variables(link)) {
    if (!IsShared(link, variable)) continue;
    Poison(RangeOf(variable));
    if (variable.size <= kSmallVariable) used_.push_back(RangeOf(variable));
  }
}

std::optional<Range> Reach::Find(Address address, size_t size, bool is_store) {
  if (stacks_.Holds(address, size)) return stacks_;
  if (!is_store && parameters_.Holds(address, size)) return parameters_;
  if (!is_store && link_.constants.Holds(address, size)) return link_.constants;
  if (const auto global = FindGlobal(address, size)) return global;
  return FindShared(address, size);
}

std::optional<Range> Reach::FindGlobal(Address address, size_t size) const {
  // With unified addressing, pinned memory has the same address on the device.
  return (memory_.pinned.Owns(address) ? memory_.pinned : memory_.device).Find(address, size);
}

std::optional<Range> Reach::FindShared(Address address, size_t size) {
  const auto holds = [&](const Range& range) { return range.Holds(address, size); };
  if (const auto used = std::ranges::find_if(used_, holds); used != used_.end()) return *used;
  for (const Variable& variable : Variables(link_)) {
    if (IsShared(link_, variable) && holds(RangeOf(variable))) {
      return used_.emplace_back(RangeOf(variable));
    }
  }
  return std::nullopt;
}

const char* Reach::Describe(Address address) const {
  if (memory_.device.Owns(address)) return "device memory that is freed or out of range";
  if (memory_.pinned.Owns(address)) return "pinned memory that is freed or out of range";
  const auto is_near = [&](const Variable& variable) {
    constexpr Address kNear = Address{1} << 16U;
    return IsShared(link_, variable) && address - variable.address + kNear < 2 * kNear;
  };
  if (Range{link_.dynamic_shared, link_.dynamic_shared + kMostDynamicBytes + 1}.Holds(address, 1) ||
      std::ranges::any_of(Variables(link_), is_near))
    return "shared memory that is out of range";
  return "an address that is not the device's";
}

void Reach::PoisonShared() { std::ranges::for_each(used_, Poison); }

}  // namespace cuda_sim
