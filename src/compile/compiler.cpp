#include "compile/compiler.h"

#include <set>

#include "codegen/template.h"
#include "compile/link.h"
#include "executable/cpu_kernel.h"

namespace radeonml::compile {

void Compiler::ChooseKernels(Plan& plan, const codegen::Target& target) {
  if (target.is_cpu) return;  // Its kernels have no configurations.
  // The autotuner checks its candidates against the plan's own kernels, so those are tested first.
  // The second self-test covers the configurations that it brings in.
  self_test_.Apply(plan, target);
  tuner_.Tune(plan, target);
  self_test_.Apply(plan, target);
}

void Compiler::Load(const Plan& plan, runtime::Program& program, runtime::Arena& arena) {
  std::vector<KernelSource> sources;
  for (const Step& step : plan.steps) {
    if (step.kernel) sources.push_back(step.kernel->source);
  }
  const runtime::CompiledKernels kernels = Compile(sources);
  for (size_t i = 0, next = 0; i < plan.steps.size(); ++i) {
    if (plan.steps[i].kernel) program.executable.dispatches[i].kernel = kernels[next++];
  }
  arena.Load(program, [&](size_t i, std::span<std::byte> room) {
    return toolchain_->Fold(plan.constants[i], room);
  });
}

std::shared_ptr<runtime::Program> Compiler::LoadAsPlanned(const Plan& plan, runtime::Arena& arena) {
  auto program =
      std::make_shared<runtime::Program>(Link(plan, nullptr, /*takes_hints=*/true).executable);
  Expect(program->instance.Resize(program->executable, {}), "a plan to hold for its own sizes");
  Load(plan, *program, arena);
  arena.Reserve(*program, nullptr);
  return program;
}

runtime::CompiledKernels Compiler::Compile(std::span<const KernelSource> sources) {
  constexpr size_t kMostUnusedBytes = size_t{64} << 20U;
  std::unique_lock lock(mutex_);
  // Executables hold on to their own kernels, so only those of executables that are gone are
  // dropped.
  if (added_bytes_ > kMostUnusedBytes) {
    std::erase_if(kernels_, [](const auto& entry) { return entry.second.use_count() == 1; });
    added_bytes_ = 0;
  }
  runtime::CompiledKernels kernels;
  std::vector<KernelSource> missing;
  std::set<std::string_view> listed;
  for (const KernelSource& source : sources) {
    const auto known = kernels_.find(source.text);
    kernels.push_back(known != kernels_.end() ? known->second : nullptr);
    if (!kernels.back() && listed.insert(source.text).second) missing.push_back(source);
  }
  if (missing.empty()) return kernels;

  lock.unlock();  // Other models go on meanwhile.
  const std::vector<executable::Kernel> compiled = toolchain_->Compile(missing);
  lock.lock();
  for (size_t i = 0; i < missing.size(); ++i) {
    const executable::Binary& binary = *compiled[i].binary;
    added_bytes_ += missing[i].text.size() + binary.image.size() / binary.entry_points.size();
    kernels_.emplace(std::move(missing[i].text), std::make_shared<executable::Kernel>(compiled[i]));
  }
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!kernels[i]) kernels[i] = kernels_.at(sources[i].text);
  }
  return kernels;
}

runtime::CompiledKernels Compiler::CompileSetWords() {
  using runtime::ReadBack;
  using runtime::SetWords;
  using enum SetWords::Action;
  codegen::Template text("set_words.k");
  text.Set("words", std::tuple_size_v<decltype(SetWords::words)>);
  text.Set("threads", SetWords::kThreads);
  text.Set("slot_words", sizeof(ReadBack::Slot) / sizeof(uint32_t));
  text.Set("fault_words", std::tuple_size_v<ReadBack::FaultWords>);
  for (const auto& [name, action] : {std::pair{"write", kWrite},
                                     {"increment", kIncrement},
                                     {"fetch", kFetch},
                                     {"post", kPost},
                                     {"advance", kAdvance},
                                     {"spoil", kSpoil},
                                     {"inherit", kInherit},
                                     {"copy", kCopy}}) {
    text.Set(name, static_cast<int>(action));
  }
  const KernelSource source{.text = text.Text(),
                            .argument_bytes = sizeof(SetWords),
                            .threads = SetWords::kThreads,
                            .for_cpu = executable::cpu::NativeKernel(runtime::ApplyOnHost)};
  return Compile({&source, 1});
}

}  // namespace radeonml::compile
