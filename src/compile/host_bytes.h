#pragma once

#include <cstddef>
#include <unordered_set>

#include "compile/plan.h"

namespace radeonml::compile {

/// Estimates the host memory that the plans of one trace hold on to, apart from the model's
/// weights.
class HostBytes {
 public:
  /// Counts only the IR that the plans before it have not.
  size_t Of(const Plan& plan);

 private:
  size_t Of(const ir::Expr& root);

  std::unordered_set<uint64_t> tensors_;
  std::unordered_set<Digest> expressions_;
};

}  // namespace radeonml::compile
