#include "compile/tuner.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <sstream>
#include <thread>
#include <utility>

#include "base/cancellation.h"
#include "base/log.h"
#include "base/named_error.h"
#include "compile/trial.h"
#include "device/disk_cache.h"
#include "ir/guards.h"

namespace radeonml::compile {
namespace {

using Clock = std::chrono::steady_clock;
using codegen::Config;

/// A smaller gain may be noise.
constexpr double kWinningShare = 0.97;

/// Times the best configuration so far, and then those that have not been tried. It always tries
/// one of those, however late it is, so that small budgets add up.
void Search(Compiler& compiler, const Plan& plan, const Step& step, const codegen::Target& target,
            std::span<const Config> configs, const std::function<bool()>& has_time,
            TuningProgress& progress) {
  Trial trial(compiler, plan, step);
  const size_t first_new = progress.next;
  std::vector<size_t> candidates;
  if (progress.best != 0) candidates.push_back(std::exchange(progress.best, 0));
  for (size_t i = first_new; i < configs.size(); ++i) candidates.push_back(i);

  const size_t batch = std::max(std::thread::hardware_concurrency(), 1U);  // Compiled together.
  std::vector<codegen::Kernel> kernels;
  for (size_t i = 0; i < candidates.size() && (candidates[i] <= first_new || has_time()); ++i) {
    if (i == kernels.size()) {
      std::vector<codegen::KernelSource> sources;
      while (kernels.size() < std::min(i + batch, candidates.size())) {
        ThrowIfCancelled();
        const Config& config = configs[candidates[kernels.size()]];
        kernels.push_back(codegen::Generate(step.group, plan.layouts, target, config));
        sources.push_back(kernels.back().source);
      }
      compiler.Load(sources);
    }
    switch (trial.Challenge(kernels[i], kWinningShare)) {
      case Trial::Verdict::kWins: progress.best = candidates[i]; break;
      case Trial::Verdict::kLoses: break;
      case Trial::Verdict::kDiffers:
        Warn(fmt::format("tuning: the tile {} gave other results than {}, and will not be used",
                         kernels[i].tile, step.kernel->tile));
    }
    progress.next = std::max(progress.next, candidates[i] + 1);
  }
}

/// An entry holds positions in `configs`, so the key lists those.
std::string KeyOf(const device::Info& device, const codegen::Kernel& usual,
                  std::span<const Config> configs) {
  std::string kind = fmt::format("autotuner, work {}", WorkClass(usual));
  for (const Config& config : configs) kind += "; " + Describe(config);
  return CacheKey(device, kind, usual.source.text);
}

std::string ToEntry(const TuningProgress& progress) {
  return fmt::format("best {} next {}", progress.best, progress.next);
}

/// All but what `ToEntry` could have written for so many configurations is a miss.
TuningProgress FromEntry(const std::string& entry, size_t configs) {
  TuningProgress progress;
  std::string word;
  std::istringstream(entry) >> word >> progress.best >> word >> progress.next;
  const bool is_valid = progress.best < progress.next && progress.next <= configs;
  return is_valid && ToEntry(progress) == entry ? progress : TuningProgress{};
}

}  // namespace

int WorkClass(const codegen::Kernel& kernel) {
  const ir::Expr work = Max(kernel.work, 1);
  const int exponent = std::ilogb(work->hint.AsFloat()) / 3;
  ir::Pin(work >= std::ldexp(1.0, 3 * exponent) && work < std::ldexp(8.0, 3 * exponent));
  return exponent;
}

void Tuner::SetBudget(std::optional<Seconds> budget) {
  const std::scoped_lock lock(mutex_);
  is_on_ = budget.has_value();
  budget_ = budget;
}

void Tuner::Tune(Plan& plan, const codegen::Target& target) {
  const std::scoped_lock lock(mutex_);
  if (!budget_) return;
  std::multimap<double, size_t, std::greater<>> by_work;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    if (step.kernel && step.group.gemm) by_work.emplace(step.kernel->work.Value().AsFloat(), i);
  }
  std::optional<Plan> tuned;
  for (const auto& [work, i] : by_work) {
    ThrowIfCancelled();
    if (const std::optional<Config> best = Best(plan, plan.steps[i], target)) {
      if (!tuned) tuned = plan;
      Regenerate(*tuned, i, target, best);
    }
  }
  if (!tuned) return;
  ListConstants(*tuned);
  plan = std::move(*tuned);
}

std::optional<Config> Tuner::Best(const Plan& plan, const Step& step,
                                  const codegen::Target& target) {
  const std::vector<Config> configs = codegen::Configs(step.group, plan.layouts, target);
  const device::DiskCache cache = device::DiskCache::Current();
  const std::string key = KeyOf(compiler_.device().info(), *step.kernel, configs);
  const Digest digest = Digester().Add(std::as_bytes(std::span(key))).Finish();
  if (!progress_.contains(digest)) {
    constexpr size_t kMostEntries = 1 << 14;  // They take 1 MiB, and the disk cache has them too.
    if (progress_.size() == kMostEntries) progress_.clear();
    progress_[digest] = FromEntry(cache.Find(key).value_or(""), configs.size());
  }
  TuningProgress progress = progress_.at(digest);
  // A run that the application captures must do nothing else on its stream.
  if (progress.next < configs.size() && *budget_ > Seconds::zero() &&
      !compiler_.device().IsCaptured()) {
    const Clock::time_point start = Clock::now();
    const auto has_time = [&] { return Clock::now() - start < *budget_; };
    try {
      Search(compiler_, plan, step, target, configs, has_time, progress);
      cache.Store(key, ToEntry(progress));
    } catch (const NamedError&) {
      progress.next = configs.size();  // It refuses made-up operands, and so cannot be timed.
    } catch (const Error& error) {
      // The model itself may still fit, and compile.
      if (error.status() != Status::kOutOfMemory && error.status() != Status::kInternal) throw;
      Warn(fmt::format("tuning: the search for a GEMM was given up: {}", error.what()));
      progress.next = configs.size();
    }
    *budget_ -= Clock::now() - start;
    progress_[digest] = progress;
  }
  return progress.best == 0 ? std::nullopt : std::optional(configs[progress.best]);
}

}  // namespace radeonml::compile
