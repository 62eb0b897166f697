
#include <algorithm>
#include <limits>
#include <random>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/made_up.h"
#include "cli/overview.h"
#include "cli/overwrites.h"
#include "cli/profile.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

double TimeRun(Session& session) {
  const Stopwatch stopwatch;
  session.Infer();
  return stopwatch.Milliseconds();
}

/// Calls `run` as often as the options say, and at least once.
template <typename Function>
void Repeat(const BenchOptions& options, const Function& run) {
  const Stopwatch stopwatch;
  for (int i = 0; i < options.runs; ++i) {
    run();
    if (stopwatch.Milliseconds() >= 1e3 * options.max_seconds) break;
  }
}

Json Profile(const Session& session, const Json& plan, const BenchOptions& options) {
  std::vector<double> best;
  Repeat(options, [&] {
    const auto run = ProfileHandle::From(rmlProfileModel, session.model());
    best.resize(Get<size_t>(rmlGetProfileNumKernels, run), std::numeric_limits<double>::infinity());
    for (size_t i = 0; i < best.size(); ++i) {
      best[i] = std::min(best[i], Get<rml_kernel_info>(rmlGetProfileKernel, run, i).seconds);
    }
  });
  return ProfileJson(plan, best);
}

}  // namespace

int BenchCommand(const CommonOptions& common, const BenchOptions& options) {
  if (!options.trace.empty()) {
    const Job job{.outputs = {options.trace}};
    RefuseOverwrites({&job, 1}, common.model, /*in_place=*/false);
  }
  const ContextHandle context = OpenContext(common.context);
  const Stopwatch loading;
  Session session(context, common.model, common.load_flags);
  const std::vector<ShapedInput> inputs = SetShapes(session, common.shapes);
  double load_ms = loading.Milliseconds();
  std::mt19937_64 random(options.seed);
  for (const ShapedInput& input : inputs) session.Bind(input.name, MakeUp(input, random));
  load_ms += TimeRun(session);

  std::vector<double> times;
  Repeat(options, [&] { times.push_back(TimeRun(session)); });
  std::ranges::sort(times);
  const double median_ms = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const Json plan = session.Plan();
  const uint64_t device_bytes = Get<rml_counters>(rmlGetContextCounters, context).live_bytes;
  const Json profile = options.profile ? Profile(session, plan, options) : Json();
  if (!options.trace.empty()) {
    const auto traced = ProfileHandle::From(rmlProfileModel, session.model());
    ReplaceFile(options.trace, Get<const char*>(rmlGetProfileTrace, traced));
  }

  if (common.json) {
    Json json = OverviewJson(context, inputs, plan);
    json.update({{"runs", times.size()},
                 {"load_ms", load_ms},
                 {"min_ms", times.front()},
                 {"median_ms", median_ms},
                 {"device_bytes", device_bytes}});
    if (options.profile) json["profile"] = profile;
    PrintJson(json);
  } else {
    PrintOverview(context, inputs, plan);
    PrintLine("load:    {:.1f} ms, up to the first result", load_ms);
    PrintLine("run:     {:.3f} ms at best, {:.3f} ms the median of {}", times.front(), median_ms,
              times.size());
    PrintLine("memory:  {}", DescribeBytes(device_bytes));
    if (options.profile) PrintText('\n' + ProfileTable(profile));
  }
  return kExitSuccess;
}

}  // namespace radeonml::cli
