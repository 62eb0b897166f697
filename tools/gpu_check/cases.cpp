// The cases of `rml test`, dealt out to several processes.
#include "cli/cases.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>
#include <set>
#include <span>
#include <utility>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

using cli::Case;

/// Fewer would not be worth the start of a process.
constexpr size_t kLeastCasesInShard = 16;
constexpr size_t kMostFailuresPrinted = 20;

/// The cases of one suite so far. Any thread may use it.
class Tally {
 public:
  Tally(const Stage& stage, Suite suite, size_t total)
      : stage_(stage), suite_(std::move(suite)), total_(total) {
    stage_.caller.report.Draft(Result());
  }

  const Suite& suite() const { return suite_; }

  /// `failure` is the cause, for a case that has failed.
  void Count(const Case& test_case, std::string_view status, const std::string& failure) {
    const std::scoped_lock lock(mutex_);
    if (status == kFailed) {
      const std::string cause = fmt::format("{:.500}", failure);
      failures_.push_back({{"name", test_case.name}, {"cause", cause}});
      if (failures_.size() <= kMostFailuresPrinted) {
        stage_.caller.report.Say(
            fmt::format("FAIL on {}: {}: {}", stage_.device.selector, test_case.name, cause));
      }
    } else {
      ++(status == kPassed ? passed_ : skipped_);
    }
    if (Clock::now() < next_draft_) return;
    next_draft_ = Clock::now() + Seconds(5);
    stage_.caller.report.Draft(Result());
    stage_.caller.report.Say(fmt::format("{} {} {}: {} so far", stage_.part, stage_.device.selector,
                                         suite_.name, Counts()));
  }

  /// Notes why a shard ended, unless one has failed already.
  void Stop(const Verdict& verdict) {
    const std::scoped_lock lock(mutex_);
    if (verdict.status != kPassed && stop_.status != kFailed) stop_ = verdict;
  }

  void Finish() const { stage_.caller.report.Add(Result(), Counts()); }

 private:
  size_t NotRun() const { return total_ - passed_ - skipped_ - failures_.size(); }

  std::string Counts() const {
    return fmt::format("{} passed, {} failed, {} skipped, {} not run", passed_, failures_.size(),
                       skipped_, NotRun());
  }

  Verdict Judge() const {
    if (!failures_.empty() && stop_.status != kFailed) {
      return {kFailed, fmt::format("{} of its cases", failures_.size())};
    }
    return stop_.status == kPassed && NotRun() > 0 ? Verdict{kCut, "unfinished"} : stop_;
  }

  Json Result() const {
    Json result = stage_.Result(suite_.name, Judge());
    result.update({{"passed", passed_},
                   {"failed", failures_.size()},
                   {"skipped", skipped_},
                   {"not_run", NotRun()},
                   {"failures", failures_}});
    return result;
  }

  const Stage& stage_;
  Suite suite_;
  size_t total_;
  std::mutex mutex_;
  size_t passed_ = 0;
  size_t skipped_ = 0;
  Json failures_ = Json::array();
  Verdict stop_;
  Moment next_draft_ = Clock::now() + Seconds(5);
};

struct Shard {
  Tally* tally;
  std::vector<Case> cases;
};

/// Returns whether the process is fit to go on.
bool Take(const Case& test_case, const Json& line, Tally& tally) {
  const std::string status = line.value("status", "");
  const std::string cause = line.value("cause", "");
  std::set<std::string> used = line.value("schedules", std::set<std::string>());
  for (const char* other : {"map", "rows", "host"}) used.erase(other);
  const std::string& wanted = tally.suite().schedule;
  if (status == kPassed && !wanted.empty() && used != std::set{wanted}) {
    tally.Count(test_case, kFailed, fmt::format("its products ran as {}, not as {}", used, wanted));
  } else {
    tally.Count(test_case, status, cause);
  }
  // But for a wrong answer, a failure may have lost the device, and every later case with it.
  return status != kFailed || cause.find("elements differ") != std::string::npos;
}

Progress RunShard(const Stage& stage, const Shard& shard) {
  const auto command = [&](size_t first) {
    std::vector<std::string> arguments = {"test", "--json-lines"};
    for (const Case& one : std::span(shard.cases).subspan(first)) arguments.push_back(one.folder);
    std::ranges::copy(stage.bundle.ListOptions(), std::back_inserter(arguments));
    std::ranges::copy(shard.tally->suite().options, std::back_inserter(arguments));
    return stage.Rml(std::move(arguments));
  };
  Progress progress = stage.caller.Run(
      {.count = shard.cases.size(),
       .command = command,
       .take = [&](size_t i, const Json& line) { return Take(shard.cases[i], line, *shard.tally); },
       .lose =
           [&](size_t i, const std::string& cause) {
             shard.tally->Count(shard.cases[i], kFailed, cause);
           }});
  if (progress.status == kCut && progress.done > 0 && progress.done < shard.cases.size()) {
    progress.cause += fmt::format(", as at {}", shard.cases[progress.done].name);
  }
  return progress;
}

/// A software device gets a fixed part: a few cases of each suite. The tests run the rest there.
std::vector<Case> CasesFor(const Device& device, const Suite& suite) {
  constexpr size_t kMostInSoftware = 3;
  std::vector<Case> cases = cli::FindCases(suite.folders);
  if (device.is_gpu) return cases;
  return cli::TakeShard(cases, {1, std::max<size_t>(8, cases.size() / kMostInSoftware)});
}

}  // namespace

void RunCases(const Stage& stage) {
  const size_t jobs = stage.Jobs(0);
  std::deque<Tally> tallies;
  std::vector<Shard> shards;
  for (const Suite& suite : stage.bundle.Suites()) {
    if (suite.part != stage.part) continue;
    const std::vector<Case> cases = CasesFor(stage.device, suite);
    Tally& tally = tallies.emplace_back(stage, suite, cases.size());
    const size_t count = std::clamp<size_t>(cases.size() / kLeastCasesInShard, 1, jobs);
    for (size_t k = 1; k <= count; ++k)
      shards.push_back({&tally, cli::TakeShard(cases, {k, count})});
  }

  std::vector<Progress> ends(shards.size());
  ForEachInParallel(shards.size(), jobs, [&](size_t i) { ends[i] = RunShard(stage, shards[i]); });
  for (size_t i = 0; i < shards.size(); ++i) {
    Shard& shard = shards[i];
    Verdict verdict = ExcuseMissingMatrixUnits(ends[i]);
    // A card that is short of memory, or serves one process at a time, may start this one alone.
    if (verdict.status == kFailed && ends[i].done < shard.cases.size()) {
      shard.cases.erase(shard.cases.begin(), shard.cases.begin() + ends[i].done);
      const Verdict again = ExcuseMissingMatrixUnits(RunShard(stage, shard));
      if (again.status != kCut) verdict = again;
    }
    shard.tally->Stop(verdict);
  }
  for (const Tally& tally : tallies) tally.Finish();
}

}  // namespace radeonml::gpu_check
