// Several builds and settings, timed in turns so that a card's drift falls on all alike.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "gpu_check/measure.h"
#include "gpu_check/tensors.h"

namespace radeonml::gpu_check {
namespace {

constexpr int kRounds = 2;
/// As between schedules in float16.
constexpr double kTolerance = 1e-2;

/// The stage as it is for one variant.
struct Contender {
  std::string name;
  Stage stage;
};

/// The archive's own build is first.
std::vector<Contender> ContendersOf(const Stage& stage) {
  std::vector<Contender> contenders = {{"current", stage}};
  for (const auto& [name, programs] : stage.bundle.KeptBuilds()) {
    contenders.emplace_back(Contender{name, stage}).stage.programs = programs;
  }
  for (const auto& [name, variables] : stage.options.variants) {
    auto found = std::ranges::find(contenders, name, &Contender::name);
    Contender& contender =
        found != contenders.end() ? *found : contenders.emplace_back(Contender{name, stage});
    for (const auto& [key, value] : variables) contender.stage.device.variables[key] = value;
  }
  return contenders;
}

/// Keeps the faster round and the gap to the other. A failure stays, but a round that time did not
/// allow takes nothing away.
Reply Merge(Reply first, Reply second) {
  if (second.status == kCut) return first;
  if (second.status != kPassed) return second;
  const double one = first.json.at("median_ms");
  const double other = second.json.at("median_ms");
  Reply best = one <= other ? std::move(first) : std::move(second);
  best.json["spread"] = std::max(one, other) / std::min(one, other) - 1;
  return best;
}

/// Only those whose reply has passed so far are timed.
void TimeInTurns(const std::vector<Contender>& contenders, std::vector<Reply>& replies,
                 const std::function<Reply(const Stage&)>& bench) {
  for (int round = 0; round < kRounds; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      if (replies[i].status != kPassed) continue;
      Reply next = bench(contenders[i].stage);
      replies[i] = round == 0 ? std::move(next) : Merge(std::move(replies[i]), std::move(next));
    }
  }
}

/// A variant that is fast and wrong must not look like a gain. The first that runs sets the answer.
std::vector<Reply> CompareOutputs(const std::vector<Contender>& contenders,
                                  const Workload& workload, const std::string& precision) {
  std::vector<Reply> replies;
  bool has_answer = false;
  for (const Contender& contender : contenders) {
    const Stage& stage = contender.stage;
    const std::filesystem::path answer = stage.bundle.scratch() / "first variant";
    const std::filesystem::path folder = has_answer ? stage.bundle.scratch() / "variant" : answer;
    Verdict verdict = stage.Admit(workload.memory_bytes);
    if (verdict.status == kPassed) {
      verdict = stage.caller.Call(
          stage.Rml({"run", stage.bundle.Files(workload).model, "--json", "--npy", "-i",
                     stage.bundle.Input(workload), "-o", folder, "--precision", precision}));
    }
    if (verdict.status == kPassed) {
      const double off = Distance(folder / "output_0.npy", answer / "output_0.npy");
      if (off > kTolerance) verdict = {kFailed, fmt::format("its output is off by {:.1e}", off)};
    }
    has_answer = has_answer || verdict.status == kPassed;
    replies.push_back({verdict});
  }
  return replies;
}

void ReportAll(const std::vector<Contender>& contenders, const std::string& subject,
               const std::vector<Reply>& replies) {
  for (size_t i = 0; i < contenders.size(); ++i) {
    const auto& [name, stage] = contenders[i];
    Json result = stage.Measured(fmt::format("{} as {}", subject, name), replies[i]);
    result.update({{"subject", subject}, {"variant", name}});
    stage.caller.report.Add(std::move(result), stage.Remark(replies[i]));
  }
}

}  // namespace

void TimeVariants(const Stage& stage) {
  if (ContendersOf(stage).size() == 1) {
    return stage.caller.report.Add(
        stage.Result("all", {kSkipped, "there is no kept build, and no --variant"}));
  }
  const std::string precision = stage.Precisions().front();
  const std::vector<Workload> workloads = stage.OneOfEachNetwork();
  const std::vector<Frame> frames = stage.OneOfEachFilter();
  // Each may take nearly twice its share. One whose variant hangs or crawls still leaves time for
  // others.
  size_t left = workloads.size() + frames.size();
  for (const Workload& workload : workloads) {
    const std::vector<Contender> contenders =
        ContendersOf(stage.Share(static_cast<double>(left-- + 1) / 2));
    std::vector<Reply> replies = CompareOutputs(contenders, workload, precision);
    TimeInTurns(contenders, replies,
                [&](const Stage& one) { return BenchNetwork(one, workload, precision); });
    ReportAll(contenders, fmt::format("{} {}", workload.name, precision), replies);
  }
  for (const Frame& frame : frames) {
    const std::vector<Contender> contenders =
        ContendersOf(stage.Share(static_cast<double>(left-- + 1) / 2));
    std::vector<Reply> replies(contenders.size());
    TimeInTurns(contenders, replies, [&](const Stage& one) { return BenchFrame(one, frame); });
    ReportAll(contenders, frame.name, replies);
  }
}

}  // namespace radeonml::gpu_check
