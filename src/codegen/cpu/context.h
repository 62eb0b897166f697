#pragma once

#include <map>
#include <unordered_map>

#include "codegen/generator.h"
#include "executable/cpu_kernel.h"

namespace radeonml::codegen::cpu {

namespace code = executable::cpu;

/// The codegen context of one kernel. It collects the arguments and the programs.
class Context {
 public:
  Context(const passes::Layouts& layouts, const Target& target)
      : layouts_(layouts), target_(target) {}

  const passes::Layouts& layouts() const { return layouts_; }
  const Target& target() const { return target_; }

  code::Argument Uniform(const ir::Expr& value);
  code::Argument Uniform(const ir::Size& size) { return Uniform(size.expr()); }
  /// The null tensor is the fault word.
  code::Argument PointerTo(const ir::Tensor& tensor);
  code::ProgramId Add(code::Program program);

  Kernel Complete(code::Kernel::Nest nest, std::string_view schedule) &&;

 private:
  const passes::Layouts& layouts_;
  const Target& target_;
  Kernel kernel_;
  std::vector<code::Program> programs_;
  std::unordered_map<Digest, code::Argument> uniforms_;
  std::map<uint64_t, code::Argument> pointers_;
  code::Argument count_ = 0;
};

}  // namespace radeonml::codegen::cpu
