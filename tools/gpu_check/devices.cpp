#include "gpu_check/devices.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "gpu_check/remedies.h"

namespace radeonml::gpu_check {
namespace {

/// The stand-in CUDA driver poses as a card, but for its name.
bool IsGpu(const Json& listed) {
  return listed.at("is_gpu") && listed.value("name", "").find("not a GPU") == std::string::npos;
}

/// What `rml devices` says of one back end, in one environment.
struct Survey {
  std::string backend;
  Variables variables;
  Verdict verdict;
  std::vector<Json> listed;  ///< The best first.

  bool HasDevice() const { return !listed.empty() && listed[0].at("available"); }
  bool HasGpu() const { return HasDevice() && IsGpu(listed[0]); }

  std::string WhyNoGpu() const {
    if (verdict.status != kPassed) return verdict.cause;
    std::vector<std::string> reasons;
    reasons.reserve(listed.size());
    for (const Json& device : listed) {
      reasons.push_back(device.at("available") ? device.value("name", "") + " is not a GPU"
                                               : device.value("reason", ""));
    }
    return fmt::to_string(fmt::join(reasons, "; "));
  }
};

Survey TakeSurvey(const std::string& backend, const Variables& variables, const Bundle& bundle,
                  const Caller& caller) {
  Command command{{bundle.programs() / "rml", "devices", "--json"}, variables};
  if (backend == "cuda") {
    command.variables["VK_LOADER_DRIVERS_DISABLE"] = "*";  // A broken one must not cost us CUDA.
  } else {
    command.variables["VK_LOADER_DEBUG"] = "error";  // The log then says why a driver is missing.
  }
  const Reply reply = caller.Call(command);
  Survey survey{backend, variables, reply};
  if (reply.status != kPassed) return survey;
  for (const Json& device : reply.json.at("devices")) {
    if (device.value("selector", "").starts_with(backend)) survey.listed.push_back(device);
  }
  std::ranges::stable_sort(survey.listed, std::greater(), [](const Json& device) {
    return std::tuple(device.value("available", false), IsGpu(device),
                      device.at("kind") == "discrete", device.at("memory_bytes").get<uint64_t>());
  });
  return survey;
}

/// The survey under the first remedy that shows a GPU, if the machine as it is shows none.
Survey Search(const std::string& backend, const std::function<std::vector<Variables>()>& remedies,
              const Bundle& bundle, const Caller& caller) {
  Survey plain = TakeSurvey(backend, {}, bundle, caller);
  if (plain.HasGpu()) return plain;
  for (const Variables& remedy : remedies()) {
    Survey survey = TakeSurvey(backend, remedy, bundle, caller);
    if (survey.HasGpu()) return survey;
  }
  return plain;
}

/// Whether `listed` answers to `wanted`, such as "vulkan" or "vulkan:1".
bool Matches(const Survey& survey, const Json& listed, const std::string& wanted) {
  return listed.at("available") && (wanted == survey.backend ? &listed == survey.listed.data()
                                                             : listed.at("selector") == wanted);
}

void ReportAll(const std::vector<Survey>& surveys, Report& report) {
  Json devices = Json::array();
  for (const Survey& survey : surveys) {
    for (Json device : survey.listed) {
      device["is_gpu"] = IsGpu(device);
      device["variables"] = survey.variables;
      device["note"] = !device.at("available") ? device.value("reason", "")
                       : IsGpu(device)         ? cli::DescribeBytes(device.at("memory_bytes"))
                                               : "not a GPU";
      report.Say(fmt::format("{}: {}; {}; {}", device.value("selector", ""),
                             device.value("name", ""), device.value("driver", ""),
                             device.value("note", "")));
      devices.push_back(std::move(device));
    }
    for (const auto& [name, value] : survey.variables) {
      report.Say(fmt::format("{} is found with {}={}", survey.backend, name, value));
    }
  }
  report.SetFact("devices", std::move(devices));
}

void ReportMissing(const std::string& name, const Verdict& verdict, Report& report) {
  report.Add(
      {{"part", "devices"}, {"name", name}, {"status", verdict.status}, {"cause", verdict.cause}});
}

/// The back ends to use where the options name no device.
std::vector<std::string> DefaultSelectors(const std::vector<Survey>& surveys, Report& report) {
  const bool has_gpu = std::ranges::any_of(surveys, &Survey::HasGpu);
  std::vector<std::string> selectors;
  for (const Survey& survey : surveys) {
    if (survey.verdict.status != kPassed) {
      ReportMissing(survey.backend, survey.verdict, report);
    } else if (has_gpu ? survey.HasGpu() : survey.HasDevice()) {
      selectors.push_back(survey.backend);
    } else {
      ReportMissing(survey.backend, {kSkipped, survey.WhyNoGpu()}, report);
    }
  }
  if (selectors.empty()) ReportMissing("any", {kFailed, "no device can be used"}, report);
  return selectors;
}

}  // namespace

std::vector<Device> ChooseDevices(const Options& options, const Bundle& bundle,
                                  const Caller& caller) {
  // Each remedy takes a process, so a back end that the options rule out gets none.
  const auto search = [&](const std::string& backend, const auto& remedies) {
    const bool is_wanted =
        options.devices.empty() || std::ranges::any_of(options.devices, [&](const auto& wanted) {
          return wanted.starts_with(backend);
        });
    return is_wanted ? Search(backend, remedies, bundle, caller)
                     : TakeSurvey(backend, {}, bundle, caller);
  };
  std::vector<Survey> surveys = {
      search("cuda", [&] { return CudaRemedies(options.python, caller); }),
      search("vulkan", [&] { return VulkanRemedies(bundle.root() / "spare/nvidia"); })};
  if (!options.stand_in.empty() && std::ranges::none_of(surveys, &Survey::HasGpu)) {
    Survey& cuda = surveys[0];
    cuda = TakeSurvey("cuda", LibrariesFirstFrom(options.stand_in), bundle, caller);
    if (!cuda.HasDevice()) cuda.verdict = {kFailed, "with the stand-in: " + cuda.WhyNoGpu()};
  }
  ReportAll(surveys, caller.report);

  std::vector<Device> devices;
  for (const std::string& wanted :
       options.devices.empty() ? DefaultSelectors(surveys, caller.report) : options.devices) {
    const size_t before = devices.size();
    for (const Survey& survey : surveys) {
      for (const Json& listed : survey.listed) {
        if (!Matches(survey, listed, wanted)) continue;
        devices.push_back({listed.at("selector"), listed.at("name"), IsGpu(listed),
                           listed.at("memory_bytes"), survey.variables,
                           listed.at("matrix_units") && listed.at("kind") != "software"});
      }
    }
    if (devices.size() == before) {
      ReportMissing(wanted, {kFailed, "there is no such device that can be used"}, caller.report);
    }
  }
  return devices;
}

}  // namespace radeonml::gpu_check
