#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/dims.h"
#include "device/cpu/evaluator.h"
#include "device/device.h"

namespace radeonml::device::cpu {

class Kernel final : public device::Kernel {
 public:
  Kernel(std::shared_ptr<const code::Kernel> definition, const Simd& routines);

  const std::shared_ptr<const code::Kernel> code;
  const Simd simd;
  std::vector<Evaluator> evaluators;
  size_t register_bytes = 0;  ///< That the hungriest of them needs.
};

/// `extent` cut into parts of one length, but for the last.
struct Partition {
  /// Into the fewest parts of at most `most`, which are as even as multiples of `unit` can be.
  static Partition Of(int64_t extent, int64_t most, int64_t unit = 1) {
    const int64_t length = RoundUp(CeilDiv(extent, CeilDiv(extent, std::max(most, unit))), unit);
    return {extent, length, CeilDiv(extent, length), unit};
  }

  /// Has about so many times as many parts, if they are then still `least` long.
  void Refine(int64_t times, int64_t least) {
    if (times > 1 && length > least)
      *this = Of(extent, std::max(CeilDiv(length, times), least), unit);
  }
  Range operator[](int64_t part) const {
    return {part * length, std::min(length, extent - part * length)};
  }
  /// The part that the lowest digit of a task's number names. It removes that digit.
  Range Take(int64_t& task) const { return (*this)[std::exchange(task, task / parts) % parts]; }

  int64_t extent = 0;
  int64_t length = 0;
  int64_t parts = 0;
  int64_t unit = 1;
};

/// A kernel with its arguments. Each loop nest derives from it, cuts its work into tasks, and lays
/// out the workspace that a thread needs for one. No result may depend on how the work is cut.
class Launch {
 public:
  Launch(const Command& command, int threads);

  int64_t tasks() const { return tasks_; }
  bool is_shared() const { return std::min(tasks_, wanted_tasks_) > 1; }
  size_t workspace_bytes() const { return workspace_bytes_; }

 protected:
  /// A buffer in the workspace.
  template <typename T>
  struct Region {
    size_t offset = 0;

    T* In(std::byte* workspace) const { return reinterpret_cast<T*>(workspace + offset); }
  };

  /// It has room to read a vector from its last element.
  template <typename T = float>
  Region<T> Reserve(int64_t count) {
    const size_t offset = workspace_bytes_;
    workspace_bytes_ += RoundUp(count + code::kLanes, code::kLanes) * sizeof(T);
    return {offset};
  }

  int64_t Number(code::Argument position) const {
    return ReadArgument<int64_t>(arguments_, position);
  }
  template <typename T = float>
  const T* Pointer(code::Argument position) const {
    return ReadArgument<const T*>(arguments_, position);
  }
  void Evaluate(code::ProgramId program, const Box& box, std::span<const Array> arrays,
                std::byte* workspace) const {
    kernel_.evaluators[program].Run(arguments_, box, arrays, workspace);
  }
  void Evaluate(code::ProgramId program, const Box& box, const Array& array,
                std::byte* workspace) const {
    Evaluate(program, box, {&array, 1}, workspace);
  }

  const Kernel& kernel_;
  const Simd& simd_;
  const std::byte* arguments_;
  int64_t threads_;
  /// How many would keep the threads busy to the end. 1 if the work is too little to share.
  int64_t wanted_tasks_;
  int64_t tasks_ = 1;

 private:
  size_t workspace_bytes_;
};

}  // namespace radeonml::device::cpu
