#pragma once

#include <cstdint>
#include <optional>

#include "compile/standalone_step.h"

namespace radeonml::compile {

/// Times candidates for one step of a plan, with its real weights and noise for its other operands.
/// The step's own kernel starts as the best.
class Trial {
 public:
  enum class Verdict : uint8_t { kWins, kLoses, kDiffers };

  Trial(Compiler& compiler, const Plan& plan, const Step& step);

  /// Runs a candidate in turns with the best. It becomes the best if it needs at most that share of
  /// the time, and its result is that of the step's own kernel.
  Verdict Challenge(const codegen::Kernel& kernel, double share);

 private:
  StandaloneStep step_;
  bool has_float16_accumulators_;  ///< In the default kernel.
  StandaloneStep::Program default_;
  StandaloneStep::Program best_;
  std::optional<HostTensor> expected_;
};

}  // namespace radeonml::compile
