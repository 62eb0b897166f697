#include "codegen/cpu/registers.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace radeonml::codegen::cpu {
namespace {

using namespace executable::cpu;

constexpr int kLargestBlock = 4096;
constexpr int kSmallestBlock = 512;
constexpr uint32_t kCacheBytes = 24 << 10;
/// Registers that lay a multiple of 4 KiB apart would compete for the same sets of the cache.
constexpr uint32_t kSkew = 64;

/// For each instruction, the values that are dead after it.
std::vector<std::vector<ValueId>> Deaths(const Program& program) {
  const std::vector<Instruction>& instructions = program.instructions;
  std::vector<size_t> ends(instructions.size());
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (instructions[i].code == Code::kEnd) ends[i - instructions[i].number] = i;
  }
  constexpr size_t kUnborn = ~size_t{0};
  std::vector<std::pair<size_t, size_t>> lives(program.values.size(), {kUnborn, 0});
  std::vector<size_t> loops;
  for (size_t i = 0; i < instructions.size(); ++i) {
    const Instruction& instruction = instructions[i];
    const auto use = [&](ValueId value) {
      if (value == kNone) return;
      auto& [first, last] = lives[value];
      first = std::min(first, i);
      // A value from outside a loop is needed again in each trip.
      const auto outermost = std::ranges::upper_bound(loops, first);
      last = std::max(last, outermost != loops.end() ? ends[*outermost] : i);
    };
    const Address& at = instruction.address;
    std::ranges::for_each(instruction.operands, use);
    for (const ValueId value :
         {instruction.result, instruction.guard, at.count, at.base, at.row, at.column}) {
      use(value);
    }
    if (instruction.code == Code::kLoop) loops.push_back(i);
    if (instruction.code == Code::kEnd) loops.pop_back();
  }
  std::vector<std::vector<ValueId>> deaths(instructions.size());
  for (ValueId value = 0; value < std::ssize(lives); ++value) {
    if (lives[value].first != kUnborn) deaths[lives[value].second].push_back(value);
  }
  return deaths;
}

uint32_t RegisterBytes(const Value& value, int block_elements) {
  switch (value.varies) {
    case Varies::kNot: return kLanes * sizeof(uint64_t);
    case Varies::kByRow: return kMostRows * value.bytes;
    default: return block_elements * value.bytes + kSkew;
  }
}

/// Returns the bytes of the registers that a block is sure to fill.
uint32_t Allocate(Program& program, const std::vector<std::vector<ValueId>>& deaths) {
  std::map<uint32_t, std::vector<uint32_t>> free;  // By their sizes.
  std::vector<bool> has_register(program.values.size());
  uint32_t filled = 0;
  program.register_bytes = 0;
  for (size_t i = 0; const Instruction& instruction : program.instructions) {
    const ValueId result = instruction.result;
    if (result != kNone && !has_register[result] && instruction.code > Code::kArgument) {
      Value& value = program.values[result];
      const uint32_t bytes = RegisterBytes(value, program.block_elements);
      std::vector<uint32_t>& offsets = free[bytes];
      if (offsets.empty()) {
        offsets.push_back(std::exchange(program.register_bytes, program.register_bytes + bytes));
        if (value.varies == Varies::kByBoth || value.varies == Varies::kByColumn) filled += bytes;
      }
      value.offset = offsets.back();
      offsets.pop_back();
      has_register[result] = true;
    }
    for (const ValueId dead : deaths[i++]) {
      const Value& value = program.values[dead];
      if (has_register[dead])
        free[RegisterBytes(value, program.block_elements)].push_back(value.offset);
    }
  }
  return filled;
}

}  // namespace

void AllocateRegisters(Program& program) {
  const std::vector<std::vector<ValueId>> deaths = Deaths(program);
  // Most loads are views of their tensors, and leave their registers untouched.
  constexpr uint32_t kOvercommit = 2;
  program.block_elements = kLargestBlock;
  while (Allocate(program, deaths) > kOvercommit * kCacheBytes + kLargestBlock &&
         program.block_elements > kSmallestBlock) {
    program.block_elements /= 2;
  }
}

}  // namespace radeonml::codegen::cpu
