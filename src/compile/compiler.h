#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "compile/plan.h"
#include "compile/self_test.h"
#include "compile/toolchain.h"
#include "compile/tuner.h"
#include "runtime/arena.h"

namespace radeonml::compile {

/// Takes plans to programs on one device. Any thread may use it.
class Compiler {
 public:
  Compiler(runtime::Runtime& runtime, std::shared_ptr<Toolchain> toolchain)
      : runtime_(runtime), toolchain_(std::move(toolchain)) {}

  runtime::Runtime& runtime() const { return runtime_; }
  device::Device& device() const { return runtime_.device(); }
  Toolchain& toolchain() const { return *toolchain_; }
  Tuner& tuner() { return tuner_; }

  /// Autotunes the plan's kernels, and replaces those that fail their self-test.
  void ChooseKernels(Plan& plan, const codegen::Target& target);
  /// Compiles the kernels of a plan's program, and loads it with the weights that the arena lacks.
  void Load(const Plan& plan, runtime::Program& program, runtime::Arena& arena);
  /// Links and loads a plan by itself, and readies it to run at the sizes that it was made for.
  std::shared_ptr<runtime::Program> LoadAsPlanned(const Plan& plan, runtime::Arena& arena);

  /// Compiles, in one batch, those of the sources that it has not met before.
  runtime::CompiledKernels Compile(std::span<const KernelSource> sources);
  runtime::Kernels Load(std::span<const KernelSource> sources) {
    return runtime_.Load(Compile(sources));
  }
  /// For `runtime::Runtime`.
  runtime::CompiledKernels CompileSetWords();

 private:
  runtime::Runtime& runtime_;
  std::shared_ptr<Toolchain> toolchain_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const executable::Kernel>>
      kernels_;             ///< By text.
  size_t added_bytes_ = 0;  ///< Of texts and binaries, since those that are unused were dropped.
  SelfTest self_test_{*this};
  Tuner tuner_{*this};
};

}  // namespace radeonml::compile
