// The autotuner chooses the configuration of each GEMM by timing the candidates on the device.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "compile/plan.h"

namespace radeonml::compile {

class Compiler;

/// How far the search for one GEMM has come, as positions in its list of configurations.
struct TuningProgress {
  size_t best = 0;  ///< 0 keeps the kernel that the plan has.
  size_t next = 1;
};

/// One text serves all sizes of an image, but a tile that wins on a thumbnail may lose on a frame.
/// So only amounts of work within a factor of 8, one class, share a choice.
int WorkClass(const codegen::Kernel& kernel);

/// It does nothing until it is given a budget. Any thread may use it.
class Tuner {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Tuner(Compiler& compiler) : compiler_(compiler) {}

  /// What all later calls of `Tune` may spend together. With 0 they take the best configurations
  /// that are remembered, here or in the disk cache, and time nothing. No budget switches it off.
  void SetBudget(std::optional<Seconds> budget);
  bool is_on() const { return is_on_; }

  /// Gives each GEMM its best configuration, those with the most work first. If it throws, the plan
  /// is as it was.
  void Tune(Plan& plan, const codegen::Target& target);

 private:
  /// Nothing, if no candidate beats the step's own kernel.
  std::optional<codegen::Config> Best(const Plan& plan, const Step& step,
                                      const codegen::Target& target);

  Compiler& compiler_;
  /// Held for all of `Tune`: two searches on one device would spoil each other's times.
  std::mutex mutex_;
  std::optional<Seconds> budget_;
  std::atomic<bool> is_on_ = false;
  std::unordered_map<Digest, TuningProgress> progress_;  ///< By the key in the disk cache.
};

}  // namespace radeonml::compile
