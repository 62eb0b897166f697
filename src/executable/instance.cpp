#include "executable/instance.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/dims.h"
#include "executable/memory_plan.h"

namespace radeonml::executable {
namespace {

bool IsPacked(const Tensor& tensor) {
  return tensor.space == Space::kScratch || tensor.space == Space::kPerSize;
}

struct Touch {
  Address address;
  size_t bytes;  ///< 0 stands for the whole buffer.
  bool writes;

  bool Conflicts(const Touch& other) const {
    return (writes || other.writes) && address.space == other.address.space &&
           address.index == other.address.index &&
           (bytes == 0 || (address.offset < other.address.offset + other.bytes &&
                           other.address.offset < address.offset + bytes));
  }
};

}  // namespace

bool Instance::Resize(const Executable& executable, std::span<const Scalar> symbols) {
  const auto read =
      executable.symbols | std::views::transform([&](size_t number) { return symbols[number]; });
  if (is_valid_ && std::ranges::equal(read, symbols_)) return true;
  if (!Evaluate(executable.formulas, symbols, candidates_)) return false;
  if (!std::exchange(is_valid_, false)) {  // It is new, or the last call has thrown.
    room_.clear();
    faults_.reset();
  }
  values_.swap(candidates_);
  symbols_.resize(read.size());
  std::ranges::copy(read, symbols_.begin());
  Place(executable);
  UpdateFaults(executable);
  is_valid_ = true;
  return true;
}

std::vector<Scalar> Instance::Symbols(const Executable& executable) const {
  std::vector<Scalar> all(executable.symbols.empty() ? 0 : executable.symbols.back() + 1);
  for (size_t i = 0; i < symbols_.size(); ++i) all[executable.symbols[i]] = symbols_[i];
  return all;
}

size_t Instance::ScratchBytes() const {
  return std::reduce(scratch_blocks_.begin(), scratch_blocks_.end(), per_size_bytes_);
}

void Instance::Place(const Executable& executable) {
  // From one trip of a loop to the next, and often from token to token, the packing can stay.
  bool fits = !room_.empty();
  room_.resize(executable.tensors.size());
  addresses_.resize(room_.size());
  for (size_t i = 0; const Tensor& tensor : executable.tensors) {
    if (IsPacked(tensor)) {
      const size_t room = RoundUp(values_[tensor.bytes].AsInt(),
                                  executable.memory.largest_block == 0 ? 1 : kScratchAlignment);
      fits &= std::exchange(room_[i], room) == room;
    } else {
      addresses_[i] = {tensor.space, tensor.index, values_[tensor.offset].bits};
    }
    ++i;
  }
  if (fits) return;
  Pack(executable);
  FindWaits(executable);
}

// Packing anew takes little time, and gives each size the memory that it would have had by itself.
void Instance::Pack(const Executable& executable) {
  const std::vector<Tensor>& tensors = executable.tensors;
  size_t end = kScratchAlignment;  // A fault word comes first.
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].space != Space::kPerSize) continue;
    addresses_[i] = {Space::kPerSize, 0, std::exchange(end, end + room_[i])};
  }
  const bool keeps = end > kScratchAlignment && end <= executable.memory.most_per_size_bytes;
  per_size_bytes_ = keeps ? end : 0;

  std::vector<size_t> packed;
  std::vector<Lifetime> lifetimes;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (keeps ? tensors[i].space != Space::kScratch : !IsPacked(tensors[i])) continue;
    packed.push_back(i);
    lifetimes.push_back({room_[i], tensors[i].first, tensors[i].last});
  }
  MemoryPlan memory = PlanMemory(lifetimes, executable.memory.largest_block);
  for (size_t i = 0; const auto& [block, offset] : memory.placements) {
    addresses_[packed[i++]] = {Space::kScratch, block, offset};
  }
  scratch_blocks_ = std::move(memory.block_bytes);
}

// A dispatch may overlap those before it, back to the last wait, unless they touch the same memory.
void Instance::FindWaits(const Executable& executable) {
  constexpr size_t kMostInFlight = 256;
  waits_.assign(executable.dispatches.size(), true);
  std::vector<Touch> in_flight;
  std::vector<Touch> touches;
  for (size_t i = 0; i < waits_.size() && !executable.memory.in_order; ++i) {
    const Dispatch& dispatch = executable.dispatches[i];
    if (Skips(dispatch)) continue;
    touches.clear();
    for (const auto& [offset, tensor] : dispatch.relocations) {
      touches.push_back({addresses_[tensor], room_[tensor], tensor == dispatch.result});
    }
    waits_[i] = in_flight.empty() || in_flight.size() > kMostInFlight ||
                std::ranges::find_first_of(touches, in_flight, &Touch::Conflicts) != touches.end();
    if (waits_[i]) in_flight.clear();
    in_flight.insert(in_flight.end(), touches.begin(), touches.end());
  }
}

void Instance::UpdateFaults(const Executable& executable) {
  if (executable.faults.empty()) return;
  bool is_current = faults_ != nullptr;
  lengths_.resize(executable.checks.size());
  for (size_t i = 0; const Check& check : executable.checks) {
    const int64_t length = values_[check.length].AsInt();
    is_current &= std::exchange(lengths_[i++], length) == length;
  }
  if (is_current) return;
  FaultTable faults = executable.faults;
  for (size_t i = 0; const Check& check : executable.checks)
    faults.at(check.node).lengths.insert(lengths_[i++]);
  faults_ = std::make_shared<const FaultTable>(std::move(faults));
}

}  // namespace radeonml::executable
