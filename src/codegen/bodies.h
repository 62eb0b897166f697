// The two kinds of kernel. Each fills a template from shaders/.
#pragma once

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
};

Body MapBody(const passes::Group& group, const Workshop& shop);
Body ProductBody(const passes::Group& group, const Workshop& shop);

}  // namespace radeonml::codegen
