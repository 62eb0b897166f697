// What the instructions of a group do to its memory and its registers.
#include <algorithm>
#include <cstring>

#include "driver/group.h"

namespace cuda_sim {
namespace {

void Shuffle(const Lanes& lanes) {
  for (WarpInstruction* lane : lanes) {
    if (lane == nullptr) continue;
    if (const WarpInstruction* source = lanes[lane->source]) {
      std::memcpy(lane->loaded, source->b, sizeof source->b);
    } else {
      std::memset(lane->loaded, kPoison, sizeof lane->loaded);
    }
  }
}

}  // namespace

Range Group::Find(Address address, size_t size, bool is_store) {
  const std::optional<Range> range = reach_.Find(address, size, is_store);
  if (!range) Fault(CUDA_ERROR_ILLEGAL_ADDRESS, reach_.Describe(address), address);
  return *range;
}

/// The host's address for an access of `size` bytes to the shared state space.
Address Group::Shared(unsigned offset, unsigned size) {
  const Address address = link_.constants.begin + offset;
  if (address % size != 0) {
    Fault(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access to shared memory", offset);
  }
  if (!reach_.FindShared(address, size)) {
    Fault(CUDA_ERROR_ILLEGAL_ADDRESS, "shared memory that is out of range", offset);
  }
  return address;
}

void Group::Execute(const WarpInstruction& instruction, const Lanes& lanes) {
  switch (instruction.kind) {
    case WarpInstruction::kSync: return;
    case WarpInstruction::kShuffle: return Shuffle(lanes);
    case WarpInstruction::kLoadMatrices:
    case WarpInstruction::kLoadTransposed: return LoadMatrices(lanes);
    case WarpInstruction::kMultiply:
      counts_.matrix_flop += uint64_t{2} * 16 * 8 * instruction.count;
      return MultiplyMatrices(lanes);
  }
}

void Group::LoadMatrices(const Lanes& lanes) {
  for (unsigned matrix = 0; matrix < lanes[0]->count; matrix++) {
    Rows rows;
    for (unsigned row = 0; row < 8; row++) rows[row] = Shared(lanes[matrix * 8 + row]->source, 16);
    if (forbids_bank_conflicts_ && HasBankConflict(rows)) {
      Fault(CUDA_ERROR_LAUNCH_FAILED, "a bank conflict in ldmatrix");
    }
    LoadMatrix(rows, lanes[0]->kind == WarpInstruction::kLoadTransposed, lanes, matrix);
  }
}

// The bytes may land at any time before the wait, so until then the target holds neither value.
void Group::CopyAsync(unsigned target, Address source, unsigned size, unsigned source_size) {
  if (source_size > size)
    Fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "cp.async reads more than it copies");
  if (source % size != 0) Fault(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned cp.async", source);
  AsyncCopy copy{Shared(target, size), size, current_->batches, {}};
  if (source_size > 0) {
    if (!reach_.FindGlobal(source, source_size)) {
      Fault(CUDA_ERROR_ILLEGAL_ADDRESS, reach_.Describe(source), source);
    }
    std::memcpy(copy.bytes.data(), Pointer(source), source_size);
    counts_.copied_bytes += source_size;
  }
  std::memset(Pointer(copy.target), kPoison, size);
  current_->copies.push_back(copy);
}

void Group::AwaitCopies(unsigned pending_batches) {
  std::vector<AsyncCopy>& copies = current_->copies;
  auto copy = copies.begin();
  for (; copy != copies.end() && current_->batches - copy->batch > pending_batches; ++copy) {
    std::memcpy(Pointer(copy->target), copy->bytes.data(), copy->size);
  }
  copies.erase(copies.begin(), copy);
}

}  // namespace cuda_sim
