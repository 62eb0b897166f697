#include "gpu_check/check.h"

#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <exception>
#include <span>
#include <thread>
#include <utility>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {
namespace {

struct Part {
  const char* name;
  void (*run)(const Stage&);
  double weight;  ///< On each device that it runs on.
  bool runs_once = false;
};

/// The most valuable first.
constexpr std::array<Part, 5> kParts = {{{"cases", RunCases, 3},
                                         {"timings", TimeNetworks, 4},
                                         {"schedules", CompareSchedules, 2},
                                         {"interop", CheckInterop, 3},
                                         {"pytorch", TimePyTorch, 5, true}}};

std::string DescribeSystem() {
  utsname system{};
  uname(&system);
  return fmt::format("{} {} with glibc {} and {} cores", &system.sysname[0], &system.release[0],
                     gnu_get_libc_version(), std::thread::hardware_concurrency());
}

Seconds Patience(const Options& options, bool is_gpu) {
  return Seconds(options.patience.value_or(is_gpu ? 40 : 180));
}

using Plan = std::vector<std::pair<const Part*, const Device*>>;

Plan PlanStages(const Options& options, std::span<const Device> devices) {
  Plan plan;
  for (const Part& part : kParts) {
    if (!options.parts.empty() && std::ranges::count(options.parts, part.name) == 0) continue;
    for (const Device& device : devices) {
      plan.emplace_back(&part, &device);
      if (part.runs_once) break;
    }
  }
  return plan;
}

void RunStage(const Part& part, const Stage& stage) {
  Report& report = stage.caller.report;
  report.Say(fmt::format("{} on {}, for at most {:.0f} s", part.name, stage.device.selector,
                         Seconds(stage.caller.limits.deadline - Clock::now()).count()));
  try {
    part.run(stage);
  } catch (const std::exception& error) {  // Such as a full disk, which other parts may survive.
    report.Add(stage.Result("the rest", {kFailed, error.what()}));
  }
}

}  // namespace

std::vector<std::string> PartNames() {
  std::vector<std::string> names(kParts.size());
  std::ranges::transform(kParts, names.begin(), &Part::name);
  return names;
}

int Check(const Options& options, const Bundle& bundle) {
  const Moment start = Clock::now();
  const Seconds length(options.seconds);
  Report report(options.out, {{"commit", bundle.commit()}, {"system", DescribeSystem()}});
  const std::vector<Device> devices =
      ChooseDevices(options, bundle, {report, {start + length / 3, Patience(options, true)}});
  const bool on_gpu = std::ranges::all_of(devices, &Device::is_gpu);
  if (!devices.empty()) report.SetFact("on_gpu", on_gpu);
  if (!on_gpu) report.Say("NOT A GPU: small sizes and a part of the cases run in software");

  const Plan plan = PlanStages(options, devices);
  double total_weight = 0;
  for (const auto& [part, device] : plan) total_weight += part->weight;
  Budget budget(start + length, total_weight);
  for (const auto& [part, device] : plan) {
    const Limits limits{budget.Next(part->weight), Patience(options, device->is_gpu)};
    RunStage(*part, {part->name, options, bundle, *device, {report, limits}});
  }

  const std::string_view status = report.Finish();
  fmt::println("\nreport.md, report.json and log.txt are in {}", options.out.string());
  if (status == kPassed) return kExitPassed;
  return status == kCut ? kExitCut : kExitFailed;
}

}  // namespace radeonml::gpu_check
