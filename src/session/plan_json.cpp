#include "session/plan_json.h"

#include <map>
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "session/host_audit.h"

namespace radeonml::session {
namespace {

using Json = nlohmann::ordered_json;

std::string_view SourceOf(const StepSummary& step) {
  return step.kernel ? std::string_view(step.kernel->text) : "";
}

/// What the driver says of a step's kernel. A step on the host gets the same members, but empty.
Json KernelJson(const StepSummary& step, const compile::Compiler& compiler,
                const PlanDetails& details) {
  Json json = Json::object();
  if (details.disassembly)
    json["disassembly"] = step.kernel ? compiler.toolchain().Disassemble(*step.kernel) : "";
  if (details.statistics) {
    const auto [figures, spills] =
        step.kernel ? compiler.toolchain().Statistics(*step.kernel) : device::KernelStatistics();
    json.update({{"statistics", figures}, {"spills", spills ? Json(*spills) : Json()}});
  }
  return json;
}

/// By the kernels' sources. Statistics compile a kernel again, so each is asked only once.
std::map<std::string_view, Json> KernelsJson(const PlanSummary& plan,
                                             const compile::Compiler& compiler,
                                             const PlanDetails& details) {
  std::map<std::string_view, Json> kernels;
  std::vector<const StepSummary*> distinct;
  for (const StepSummary& step : plan.steps) {
    if (kernels.try_emplace(SourceOf(step)).second) distinct.push_back(&step);
  }
  ParallelFor(distinct.size(), [&](size_t i) {
    kernels.at(SourceOf(*distinct[i])) = KernelJson(*distinct[i], compiler, details);
  });
  return kernels;
}

Json StepJson(const StepSummary& step, const Model& model, const PlanDetails& details) {
  std::vector<std::string> nodes;
  std::vector<std::string> operators;
  for (const auto& node : step.nodes) {
    nodes.push_back(Describe(*node));
    operators.push_back(node->op);
  }
  Json json = {{"schedule", step.schedule},
               {"tile", step.tile},
               {"nodes", nodes},
               {"operators", operators},
               {"result", step.result},
               {"groups", step.groups},
               {"times", step.times},
               {"flops", step.flops},
               {"bytes", step.bytes},
               {"on_host", !step.kernel},
               {"needlessly_on_host", IsNeedlesslyOnHost(step, model.checked(), model.context())}};
  if (details.ir) json["ir"] = step.definition;
  if (details.source) json["source"] = SourceOf(step);
  return json;
}

}  // namespace

std::string PlanJson(Model& model, const PlanDetails& details) {
  const PlanSummary plan = model.Summarize();
  const std::map<std::string_view, Json> kernels =
      KernelsJson(plan, model.context().compiler(), details);
  Json json = {{"constant_bytes", plan.constant_bytes},
               {"scratch_bytes", plan.scratch_bytes},
               {"complete", plan.complete},
               {"steps", Json::array()}};
  for (const StepSummary& step : plan.steps) {
    json["steps"].emplace_back(StepJson(step, model, details)).update(kernels.at(SourceOf(step)));
  }
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string SchedulesJson(const std::set<std::string>& schedules) {
  return Json{{"schedules", schedules}}.dump();
}

}  // namespace radeonml::session
