// The two kinds of kernel. Each fills a template from shaders/.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "codegen/emitter.h"
#include "passes/group.h"

namespace radeonml::codegen {

/// A kernel without the declaration of its arguments.
struct Body {
  std::string text;
  std::string_view schedule;
  ir::Size groups;
  int threads = 0;  ///< Of a group.
  bool needs_full_subgroups = false;
  std::optional<MatrixConfig> matrix_config;
  std::string tile;
};

/// A variable that counts parts of a size. Unlike a tensor's axis, it stays a variable when a
/// marked size happens to fit in one part.
inline ir::Expr Counter(const ir::Size& parts) {
  return ir::Variable(parts.marked() ? Max(parts, 2) : parts);
}

Body MapBody(const passes::Group& group, const Workshop& shop);
Body ProductBody(const passes::Group& group, const Workshop& shop);

}  // namespace radeonml::codegen
