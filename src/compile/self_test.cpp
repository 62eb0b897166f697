#include "compile/self_test.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/log.h"
#include "base/system/system.h"
#include "compile/known_answer.h"
#include "compile/standalone_step.h"
#include "device/disk_cache.h"

namespace radeonml::compile {
namespace {

using codegen::MatrixConfig;

constexpr std::string_view kPassed = "passed";

/// With one multiprocessor, even a small problem gives a persistent workgroup several tiles.
codegen::Target Shrunk(codegen::Target target) {
  target.capabilities.multiprocessors = 1;
  return target;
}

struct Test {
  Test(const MatrixConfig& tested, const codegen::Target& target, const device::Info& device)
      : config(tested),
        problem(ProblemFor(config)),
        kernel(codegen::Generate(problem.group, {}, Shrunk(target), config.tuning)) {
    Expect(kernel.matrix_config == config, "a self-test of the configuration in question");
    key = CacheKey(device, "self-test", kernel.source.text);
  }

  bool Passes(Compiler& compiler) const {
    StandaloneStep step(compiler, problem.group);
    for (const auto& [serial, value] : problem.inputs) {
      step.AddInput(serial, value.bytes().size()).Write(0, value.bytes());
    }
    return std::ranges::equal(
        step.Evaluate(step.Load(kernel)).ToFloats(), problem.answer(),
        [&](double a, double b) { return std::abs(a - b) <= problem.tolerance; });
  }

  MatrixConfig config;
  KnownAnswer problem;
  codegen::Kernel kernel;
  std::string key;
};

/// Nothing if the driver refuses the kernel or the run, which is logged.
template <typename Function>
std::optional<bool> UnlessRefused(const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    if (error.status() != Status::kInternal) throw;
    Warn(error.what());
    return std::nullopt;
  }
}

/// On all cores. If the driver refuses one, its own test will show which.
void CompileTogether(Compiler& compiler, std::span<const Test> tests) {
  std::vector<codegen::KernelSource> sources;
  for (const Test& test : tests) sources.push_back(test.kernel.source);
  UnlessRefused([&] { return !compiler.Load(sources).empty(); });
}

}  // namespace

void SelfTest::Apply(Plan& plan, const codegen::Target& target) {
  std::set<MatrixConfig> untested;
  const std::scoped_lock lock(mutex_);
  for (const Step& step : plan.steps) {
    if (step.kernel && step.kernel->matrix_config &&
        !verdicts_.contains(*step.kernel->matrix_config)) {
      untested.insert(*step.kernel->matrix_config);
    }
  }
  if (!untested.empty()) Judge(untested, target);

  const auto has_failed = [&](const Step& step) {
    return step.kernel && step.kernel->matrix_config && !verdicts_.at(*step.kernel->matrix_config);
  };
  if (std::ranges::none_of(plan.steps, has_failed)) return;
  codegen::Target tiled = target;
  tiled.schedule = codegen::Schedule::kTiled;
  Plan safe = plan;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    if (has_failed(plan.steps[i])) Regenerate(safe, i, tiled);
  }
  ListConstants(safe);
  plan = std::move(safe);
}

void SelfTest::Judge(const std::set<MatrixConfig>& configs, const codegen::Target& target) {
  const bool is_skipped = system::Variable("RML_SELF_TEST") == "skip";
  const device::Info& device = compiler_.device().info();
  const device::DiskCache cache = device::DiskCache::Current();
  std::map<MatrixConfig, bool> verdicts;
  std::vector<Test> tests;
  for (const MatrixConfig& config : configs) {
    verdicts[config] = is_skipped;
    if (is_skipped) continue;
    Test test(config, target, device);
    if (const std::optional<std::string> stored = cache.Find(test.key)) {
      verdicts[config] = *stored == kPassed;
    } else {
      tests.push_back(std::move(test));
    }
  }

  CompileTogether(compiler_, tests);
  for (const Test& test : tests) {
    ThrowIfCancelled();
    // A refusal may pass with time, so it is not stored.
    const std::optional<bool> passes = UnlessRefused([&] { return test.Passes(compiler_); });
    if (passes) cache.Store(test.key, *passes ? kPassed : "failed");
    verdicts[test.config] = passes.value_or(false);
  }

  std::set<std::string> failed;
  for (const auto& [config, passes] : verdicts) {
    if (!passes) failed.insert(Describe(config.tuning));
  }
  if (!failed.empty()) {
    Warn(
        fmt::format("the matrix units of {} ({}) failed their check, so slower kernels take the "
                    "place of these tiles: {}",
                    device.name, device.driver, fmt::join(failed, "; ")));
  }
  verdicts_.merge(verdicts);
}

}  // namespace radeonml::compile
