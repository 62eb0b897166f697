#pragma once

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "device/cpu/simd.h"

namespace radeonml::device::cpu {

/// The part of each of a program's variables that one evaluation covers.
struct Range {
  int64_t first = 0;
  int64_t count = 1;
};
using Box = std::array<Range, code::kMostVariables>;

/// A buffer of a loop nest, in which the box's first element comes first. A vector may be read from
/// any of its elements.
struct Array {
  void* data = nullptr;
  std::array<int64_t, code::kMostVariables> strides{};  ///< In elements.
};

template <typename T>
T ReadArgument(const std::byte* arguments, code::Argument position) {
  T value{};
  std::memcpy(static_cast<void*>(&value), arguments + position * sizeof(uint64_t),
              sizeof(uint64_t));
  return value;
}

/// Runs one program with the routines of an instruction set. Any thread may use it.
class Evaluator {
 public:
  /// The program must outlive it.
  Evaluator(const code::Program& program, const Simd& simd);

  /// What `Run` needs for its registers.
  size_t bytes() const;
  /// Checks for cancellation as it goes.
  void Run(const std::byte* arguments, const Box& box, std::span<const Array> arrays,
           std::byte* memory) const;

 private:
  const code::Program& program_;
  int lanes_;
  std::vector<Routine> routines_;  ///< For each instruction.
};

}  // namespace radeonml::device::cpu
