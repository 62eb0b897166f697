#include "runtime/arena.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "base/dims.h"
#include "device/accounting.h"

namespace radeonml::runtime {
namespace {

using executable::Address;
using executable::Dispatch;
using executable::Space;

/// The bytes that a dispatch takes of the parameter block.
size_t SpilledBytes(const Dispatch& dispatch) {
  const executable::Kernel& kernel = *dispatch.kernel;
  const size_t carried = kernel.binary->entry_points[kernel.entry_point].argument_bytes;
  return dispatch.argument_bytes == carried
             ? 0
             : RoundUp(dispatch.argument_bytes, device::kBufferAlignment);
}

}  // namespace

std::shared_ptr<device::Buffer> Outgrown(device::Device& device, const device::Buffer& old,
                                         size_t bytes) {
  constexpr size_t kMostSlack = size_t{16} << 20U;
  const size_t limit = device.info().capabilities.max_buffer_bytes / 2;
  return device.Allocate(
      std::max(bytes, std::min(old.size() + std::min(old.size(), kMostSlack), limit)));
}

void Arena::Load(Program& program, const ConstantSource& source) {
  device::Device& device = runtime_.device();
  const executable::Executable& executable = program.executable;
  CompiledKernels kernels;
  size_t spilled_bytes = 0;
  for (const Dispatch& dispatch : executable.dispatches) {
    if (!dispatch.kernel) continue;
    kernels.push_back(dispatch.kernel);
    spilled_bytes += SpilledBytes(dispatch);
  }
  const Kernels loaded = runtime_.Load(kernels);
  program.kernels.clear();
  for (auto next = loaded.begin(); const Dispatch& dispatch : executable.dispatches) {
    program.kernels.push_back(dispatch.kernel ? *next++ : nullptr);
  }
  program.constants = constants_.Upload(executable.constants, source);
  if (spilled_bytes > 0) program.parameter_block = device.Allocate(spilled_bytes);
  if (executable.reads_run_number && !run_number_) {
    constexpr uint32_t kBeforeFirst = ~uint32_t{0};
    std::shared_ptr<device::Buffer> word = device.Allocate(sizeof kBeforeFirst);
    word->Write(0, device::BytesOf(kBeforeFirst));
    run_number_ = std::move(word);
  }
  program.is_loaded = true;
}

void Arena::Reserve(Program& program, CommandList* list) {
  const executable::Instance& instance = program.instance;
  for (const auto& [number, most_bytes] : program.executable.allocations) {
    const Address& address = instance.AddressOf(number);
    const size_t own_bytes = instance[program.executable.tensors[number].bytes].bits;
    const size_t most = instance[most_bytes].bits;
    std::shared_ptr<device::Buffer>& buffer = Carried(address.index);
    if (most == 0) {
      Grow(buffer, own_bytes);
      continue;
    }
    // A stack has room for whole rows, and doubles.
    const size_t bytes = address.offset + RoundUp(own_bytes, device::kBufferAlignment);
    if (buffer && buffer->size() >= bytes) continue;
    std::shared_ptr<device::Buffer> larger =
        runtime_.device().Allocate(std::max(bytes, std::min(2 * bytes, most)));
    if (list != nullptr) list->Copy(buffer, larger, address.offset);
    buffer = std::move(larger);
  }
  scratch_.resize(std::max(scratch_.size(), instance.scratch_blocks().size()));
  for (size_t block = 0; const size_t bytes : instance.scratch_blocks())
    Grow(scratch_[block++], bytes);
  std::shared_ptr<device::Buffer> per_size = program.per_size.buffer();
  if (instance.per_size_bytes() > 0 && Grow(per_size, instance.per_size_bytes()))
    program.per_size.Replace(std::move(per_size));
}

void Arena::Encode(const std::shared_ptr<Program>& program, const Bindings& bindings,
                   CommandList& list, size_t first, size_t end) {
  end = std::min(end, program->executable.dispatches.size());
  if (first == end) return;
  list.Keep(program);
  const executable::Instance& instance = program->instance;
  const bool has_per_size = instance.per_size_bytes() > 0;
  if (has_per_size) {
    const auto encode = [&] {
      EncodeSome(*program, {}, list, first, end, /*are_per_size=*/true,
                 program->per_size.buffer()->address());
    };
    program->per_size.Provide(instance, list, std::cref(encode));
  }
  const uint64_t fault_word = instance.faults() ? list.Watch(this, instance.faults()) : 0;
  if (has_per_size) program->per_size.ReportTo(fault_word, list);
  EncodeSome(*program, bindings, list, first, end, /*are_per_size=*/false, fault_word);
}

void Arena::EncodeSome(const Program& program, const Bindings& bindings, CommandList& list,
                       size_t first, size_t end, bool are_per_size, uint64_t fault_word) {
  const std::vector<Dispatch>& dispatches = program.executable.dispatches;
  const executable::Instance& instance = program.instance;
  const auto is_wanted = [&](size_t i) { return instance.Skips(dispatches[i]) == are_per_size; };
  const auto fill = [&](const Dispatch& dispatch, std::byte* arguments) {
    for (const auto& [offset, bytes, dtype, formula] : dispatch.uniforms) {
      const uint64_t bits = radeonml::Encode(dtype, instance[formula]);
      std::memcpy(arguments + offset, &bits, bytes);
    }
    for (const auto& [offset, tensor] : dispatch.relocations) {
      const Address& address = instance.AddressOf(tensor);
      uint64_t value = fault_word;
      if (address.space != Space::kFaultWord) {
        Binding place = Locate(program, bindings, address);
        value = place.address();
        const bool is_kept = address.space == Space::kConstant || address.space == Space::kScratch;
        if (!is_kept) list.Keep(std::move(place.buffer));
      }
      std::memcpy(arguments + offset, &value, sizeof value);
    }
  };
  for (size_t block = 0; block < instance.scratch_blocks().size(); ++block)
    list.Keep(scratch_[block]);

  spilled_.clear();
  for (size_t i = first; i < end && program.parameter_block; ++i) {
    if (!is_wanted(i) || SpilledBytes(dispatches[i]) == 0) continue;
    const size_t at = spilled_.size();
    spilled_.resize(at + SpilledBytes(dispatches[i]));
    fill(dispatches[i], &spilled_[at]);
  }
  if (!spilled_.empty()) list.Write(program.parameter_block, spilled_);

  bool is_first = true;
  for (size_t i = first, at = 0; i < end; ++i) {
    if (!is_wanted(i)) continue;
    const Dispatch& dispatch = dispatches[i];
    const size_t spilled = spilled_.empty() ? 0 : SpilledBytes(dispatch);
    const uint64_t block =
        spilled > 0 ? program.parameter_block->address() + std::exchange(at, at + spilled) : 0;
    if (spilled == 0) {
      arguments_.resize(dispatch.argument_bytes);
      fill(dispatch, arguments_.data());
    }
    device::Command& command = list.Dispatch(
        program.kernels[i], static_cast<uint32_t>(instance[dispatch.workgroups].bits),
        spilled > 0 ? device::BytesOf(block) : std::span<const std::byte>(arguments_));
    command.waits = std::exchange(is_first, false) || instance.Waits(i);
    command.work = instance[dispatch.work].AsFloat();
  }
}

Binding Arena::Locate(const Program& program, const Bindings& bindings,
                      const Address& address) const {
  const auto within = [&](const Binding& place) {
    return Binding{place.buffer, place.offset + address.offset};
  };
  switch (address.space) {
    case Space::kInput: return within(bindings.inputs.at(address.index));
    case Space::kOutput: return within(bindings.outputs.at(address.index));
    case Space::kCarried: return {carried_.at(slots_.at(address.index)), address.offset};
    case Space::kConstant: return {program.constants.at(address.index), address.offset};
    case Space::kScratch: return {scratch_.at(address.index), address.offset};
    case Space::kPerSize: return {program.per_size.buffer(), address.offset};
    default: return {run_number_};
  }
}

void Arena::Swap(std::span<const std::pair<size_t, size_t>> pairs) {
  for (const auto& [a, b] : pairs) {
    Carried(std::max(a, b));
    std::swap(slots_[a], slots_[b]);
  }
}

void Arena::EndRun() noexcept {
  // Only a long loop that is unrolled has more.
  constexpr size_t kMostKept = 512;
  carried_.resize(std::min(carried_.size(), kMostKept));
  slots_.resize(carried_.size());
  std::iota(slots_.begin(), slots_.end(), 0);
}

void Arena::Shrink() {
  carried_.clear();
  slots_.clear();
  scratch_.clear();
}

std::shared_ptr<device::Buffer>& Arena::Carried(size_t slot) {
  // The slots grow first, so that `EndRun` need not allocate even if one of these two has failed.
  while (slots_.size() <= slot) slots_.push_back(slots_.size());
  carried_.resize(std::max(carried_.size(), slot + 1));
  return carried_[slots_[slot]];
}

/// If the allocation fails, the old buffer is still there for the sizes that fit it.
bool Arena::Grow(std::shared_ptr<device::Buffer>& buffer, size_t bytes) const {
  if (buffer && buffer->size() >= bytes) return false;
  buffer = buffer ? Outgrown(runtime_.device(), *buffer, bytes) : runtime_.device().Allocate(bytes);
  return true;
}

}  // namespace radeonml::runtime
