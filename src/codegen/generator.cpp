#include "codegen/generator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "codegen/cpu/generator.h"
#include "codegen/families/families.h"
#include "ir/bounds.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

// The default configuration comes from the first family that prefers one.
constexpr std::array kGemmFamilies = {
    &kSplitKTiled,      &kSplitKCoopmat,  &kSplitKMma,   &kHaloCoopmat, &kHaloMma,
    &kGemmLanes,        &kGemmTiled,      &kGemmCoopmat, &kGemmMma,     &kAttentionLanes,
    &kAttentionCoopmat, &kAttentionTiled, &kAttentionMma};
constexpr std::array kLoopFamilies = {&kMap, &kRows};

ir::Expr Work(const passes::FusedGroup& group) {
  const auto count = [](const ir::Index& variables) {
    return Amount(ir::Extents(variables).Count());
  };
  if (group.gemm) {
    const passes::Gemm& gemm = *group.gemm;
    const ir::Expr columns =
        gemm.attention ? count(gemm.n) + count(gemm.attention->channels) : count(gemm.n);
    return 2 * count(gemm.batch) * count(gemm.m) * count(gemm.window) * count(gemm.k) *
           (gemm.is_of_bytes ? 4 : 1) * columns;
  }
  // Such kernels wait for memory, and an element takes as long as this many operations.
  constexpr double kElementCost = 64;
  const std::vector<ir::Expr> reductions = ir::OuterReductions(group.value);
  const ir::Expr looping =
      count(reductions.empty() ? group.variables : ir::UsedBy(reductions, group.variables));
  return kElementCost * (count(group.variables) + looping * ir::LoopSteps(group.value));
}

std::vector<Config> ConfigsOf(const auto& problem, const auto& families) {
  std::optional<Config> preferred;
  std::vector<Config> others;
  for (const auto* family : families) {
    if (!family->supports(problem)) continue;
    const SearchSpace space = family->configs(problem);
    if (!preferred && space.preferred) preferred.emplace(*space.preferred).family = family->name;
    for (const Config& config : space.others) others.emplace_back(config).family = family->name;
  }
  Expect(preferred.has_value(), "a kernel family for every fused group");
  // A search that is cut short has then tried the tiles that are nearest in size to the default.
  std::ranges::stable_sort(others, {}, [&](const Config& config) {
    return std::abs(std::log2(1.0 * config.m * config.n / (preferred->m * preferred->n)));
  });
  std::vector<Config> configs = {*preferred};
  for (const Config& config : others) {
    if (std::ranges::count(configs, config) == 0) configs.push_back(config);
  }
  return configs;
}

template <typename Problem, typename ProblemWriter, size_t kCount>
Kernel Emit(const Problem& problem,
            const std::array<const Family<Problem, ProblemWriter>*, kCount>& families,
            const passes::Layouts& layouts, const Target& target,
            const std::optional<Config>& given) {
  const Config config = given ? *given : ConfigsOf(problem, families).front();
  const auto family =
      std::ranges::find(families, config.family, &Family<Problem, ProblemWriter>::name);
  Expect(family != families.end(), "a configuration of a family for this kind of fused group");
  // Only writing the text shows whether an index needs 64 bits.
  for (bool wide = false;; wide = true) {
    Arguments arguments(wide);
    ProblemWriter writer{Writer{{layouts, target, config, arguments}}, problem};
    (*family)->emit(writer);
    if (arguments.needs_wide()) continue;
    if (writer.workgroups > std::numeric_limits<int32_t>::max()) {
      Fail(Status::kOutOfMemory, "a kernel of {} groups is too large to launch", writer.workgroups);
    }
    Kernel kernel = arguments.Complete(writer.text.Text());
    kernel.source.threads = config.threads;
    kernel.source.uses_matrix_units = writer.matrix_config.has_value();
    kernel.source.needs_full_subgroups = writer.needs_full_subgroups;
    kernel.source.dynamic_shared_bytes = writer.dynamic_shared_bytes;
    kernel.schedule = (*family)->schedule;
    kernel.tile = problem.group.gemm ? Describe(config) : "";
    kernel.matrix_config = writer.matrix_config;
    kernel.groups = writer.workgroups;
    kernel.work = Work(problem.group) * writer.share_of_work;
    return kernel;
  }
}

}  // namespace

std::string Describe(const Config& config) {
  return fmt::format("{}x{} {}, {} threads{}{}{}", config.m, config.n, config.family,
                     config.threads, config.has_phases ? ", upsample phases" : "",
                     config.keeps_weights ? ", resident weights" : "",
                     config.has_float16_accumulators ? ", float16 accumulators" : "");
}

std::vector<Config> Configs(const passes::FusedGroup& group, const passes::Layouts& layouts,
                            const Target& target) {
  if (group.gemm) return ConfigsOf(Gemm(group, target), kGemmFamilies);
  return ConfigsOf(LoopNest(group, layouts, target), kLoopFamilies);
}

Kernel Generate(const passes::FusedGroup& group, const passes::Layouts& layouts,
                const Target& target, const std::optional<Config>& config) {
  if (target.is_cpu) {
    Kernel kernel = cpu::Generate(group, layouts, target);
    kernel.work = Work(group);
    return kernel;
  }
  if (group.gemm) return Emit(Gemm(group, target), kGemmFamilies, layouts, target, config);
  return Emit(LoopNest(group, layouts, target), kLoopFamilies, layouts, target, config);
}

bool CanCompute(const ir::Expr& expr, const Target& target) {
  bool uses_float64 = false;
  if (target.capabilities.float64) return true;
  ir::Visit(expr, [&](const ir::Expr& x) {
    uses_float64 |= x.dtype() == DType::kFloat64;
    return !x.IsUniform();  // The host computes the inside of that.
  });
  return !uses_float64;
}

}  // namespace radeonml::codegen
