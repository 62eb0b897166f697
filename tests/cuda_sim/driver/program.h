#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "driver/signature.h"
#include "program/link.h"

namespace cuda_sim {

using Seconds = std::chrono::duration<double>;

/// Of a workgroup, unless its kernel has opted in to more.
inline constexpr size_t kMaxSharedBytes = size_t{48} << 10U;

/// A program as a loaded host library.
struct HostCode {
  std::shared_ptr<void> library;
  Link* link = nullptr;
  const Entry* entries = nullptr;  ///< In the order of `Program::kernels`.
};

/// The kernels of a module. They are compiled for the host together, when one is first run.
///
/// Most programs finish sooner than the optimiser would. So one starts unoptimised, and is compiled
/// again only once it has run for long. Both forms give the same bits.
class Program {
 public:
  Program(std::string source, int architecture, std::vector<Signature> kernels);

  const std::vector<Signature>& kernels() const { return kernels_; }

  /// The most dynamic shared memory that a launch of that kernel may ask for.
  size_t& DynamicLimit(size_t kernel) { return dynamic_limits_[kernel]; }

  /// The code to run now.
  const HostCode& Code();
  /// How long that code may run before `Code` has better.
  Seconds Allowance() const;
  void Charge(Seconds time) { time_run_ += time; }

 private:
  std::string source_;
  int architecture_;
  std::vector<Signature> kernels_;
  std::vector<size_t> dynamic_limits_;
  HostCode code_;
  bool is_optimised_ = false;
  Seconds time_run_{};
};

}  // namespace cuda_sim
