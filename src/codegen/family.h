// A kernel family is one template of shaders/, and three functions. To add one, define it in
// families/, declare it in families/families.h, and list it in generator.cpp.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "codegen/emitter.h"
#include "codegen/template.h"

namespace radeonml::codegen {

struct SearchSpace {
  /// The one to use without timing. With none, the default comes from a later family.
  std::optional<Config> preferred;
  std::vector<Config> others;  ///< Worth timing too. They may repeat.
};

/// A family's template while its slots are filled, and what is needed to launch the kernel.
struct Writer : CodegenContext {
  void SetSize(std::string_view slot, const ir::Size& size) {
    text.Set(slot, arguments.Uniform(size.expr()));
  }

  Template text = Template(fmt::format("{}.k", config.family)).Set("threads", config.threads);
  ir::Size workgroups;
  bool needs_full_subgroups = false;
  int dynamic_shared_bytes = 0;
  std::optional<MatrixConfig> matrix_config;
  double share_of_work = 1;  ///< Of the fused group's arithmetic, what the kernel really does.
};

/// `Problem` is what has been found out about a fused group on a device. `ProblemWriter` is a
/// `Writer` that also holds the problem.
template <typename Problem, typename ProblemWriter>
struct Family {
  std::string_view name;      ///< Of the template, without ".k".
  std::string_view schedule;  ///< What users see in plans and profiles.
  bool (*supports)(const Problem&);
  SearchSpace (*configs)(const Problem&);
  void (*emit)(ProblemWriter&);
};

/// A variable that counts parts of a size. Unlike a tensor's axis, it stays a variable when a
/// symbolic dimension happens to fit in one part.
inline ir::Expr Counter(const ir::Size& parts) {
  return ir::Variable(parts.symbolic() ? Max(parts, 2) : parts);
}

}  // namespace radeonml::codegen
