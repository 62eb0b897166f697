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

/// When a part runs. `--part` can ask for any.
enum class When : uint8_t { kOnEachDevice, kOnce, kWithVariants, kOnRequest };

struct Part {
  const char* name;
  void (*run)(const Stage&);
  int floor_seconds;  ///< On each device that it runs on.
  When when = When::kOnEachDevice;
  const char* implied_by = "";  ///< Asking for that part asks for this one too.
};

/// The most valuable first. On two back ends, the floors leave a fifth of the default time free
/// for whichever parts need it first.
constexpr std::array<Part, 13> kParts = {{
    {"matrix", RunCases, 10, When::kOnEachDevice, "cases"},
    {"frames", TimeFrames, 30, When::kOnEachDevice, "timings"},
    {"timings", TimeNetworks, 30},
    {"spills", FindSpills, 10, When::kOnEachDevice, "timings"},
    {"pytorch", TimePyTorch, 90, When::kOnce},
    {"variants", TimeVariants, 60, When::kWithVariants},
    {"repeats", CompareRepeats, 20},
    {"schedules", CompareSchedules, 10},
    {"cases", RunCases, 40},
    {"interop", CheckInterop, 15},
    {"tuner", RunTuner, 90, When::kOnRequest},
    {"sanitizer", RunSanitizer, 90, When::kOnRequest},
    {"ncu", RunProfiler, 90, When::kOnRequest},
}};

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

bool IsWanted(const Part& part, const Options& options, const Bundle& bundle) {
  if (part.when == When::kWithVariants && !options.variants.empty()) return true;
  if (!options.parts.empty()) {
    return std::ranges::any_of(options.parts, [&](const std::string& name) {
      return name == part.name || name == part.implied_by;
    });
  }
  if (part.when == When::kWithVariants) return !bundle.KeptBuilds().empty();
  return part.when != When::kOnRequest;
}

Plan PlanStages(const Options& options, const Bundle& bundle, std::span<const Device> devices) {
  Plan plan;
  for (const Part& part : kParts) {
    if (!IsWanted(part, options, bundle)) continue;
    for (const Device& device : devices) {
      plan.emplace_back(&part, &device);
      if (part.when == When::kOnce) break;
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

  const Plan plan = PlanStages(options, bundle, devices);
  Seconds floors(0);
  for (const auto& [part, device] : plan) floors += Seconds(part->floor_seconds);
  Budget budget(start + length, floors);
  for (const auto& [part, device] : plan) {
    const Limits limits{budget.Next(Seconds(part->floor_seconds)),
                        Patience(options, device->is_gpu)};
    RunStage(*part, {part->name, options, bundle, *device, {report, limits}});
  }

  const std::string_view status = report.Finish();
  fmt::println("\nreport.md, report.json and log.txt are in {}", options.out.string());
  if (status == kPassed) return kExitPassed;
  return status == kCut ? kExitCut : kExitFailed;
}

}  // namespace radeonml::gpu_check
