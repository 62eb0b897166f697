
#include <random>
#include <sstream>

#include "cli/commands.h"
#include "cli/made_up.h"
#include "cli/overview.h"
#include "cli/session.h"

namespace radeonml::cli {
namespace {

void PrintStatistics(const Json& step) {
  if (step.at("statistics").empty()) return PrintLine("  statistics: the driver gives none");
  PrintLine("  statistics:{}", step.at("spills") == true ? " it spills" : "");
  for (const auto& [name, figure] : step.at("statistics").items()) {
    PrintLine("    {}: {}", name, figure.get<double>());
  }
}

void PrintStep(size_t index, const Json& step) {
  const auto text = [&](const char* key) { return step.value(key, ""); };
  PrintLine("");
  const size_t times = step.at("times");
  const std::string how_often = times == 1   ? ""
                                : times == 0 ? ", once for each size"
                                             : fmt::format(", {} times", times);
  PrintLine("step {}: {}{}{} -> {}", index, text("schedule"),
            step.at("on_host") ? "" : ", groups: " + step.at("groups").dump(), how_often,
            text("result"));
  for (const Json& node : step.at("nodes")) PrintLine("  {}", node.get<std::string>());
  if (!text("tile").empty()) PrintLine("  tile: {}", text("tile"));
  for (const char* listing : {"ir", "source", "disassembly"}) {
    if (!text(listing).empty()) PrintLine("  {}:", listing);
    std::istringstream lines(text(listing));
    for (std::string line; std::getline(lines, line);) PrintText("    " + line + '\n');
  }
  if (step.contains("statistics")) PrintStatistics(step);
}

void Print(rml_context context, const std::vector<ShapedInput>& inputs, const Json& plan) {
  PrintOverview(context, inputs, plan);
  PrintLine("memory:  {} of constants, {} of scratch", DescribeBytes(plan.at("constant_bytes")),
            DescribeBytes(plan.at("scratch_bytes")));
  for (size_t i = 0; const Json& step : plan.at("steps")) PrintStep(i++, step);
  if (!plan.at("complete")) {
    PrintText("\nThe rest is planned during a run: it depends on a value from the device.\n");
  }
}

Json ToJson(rml_context context, const std::vector<ShapedInput>& inputs, const Json& plan) {
  Json json = OverviewJson(context, inputs, plan);
  json.update(plan);
  for (Json& step : json.at("steps")) {
    // `bench --profile` and `test` report these.
    for (const char* key : {"operators", "flops", "bytes", "on_host", "needlessly_on_host"}) {
      step.erase(key);
    }
  }
  return json;
}

}  // namespace

int ExplainCommand(const CommonOptions& common, uint64_t plan_flags) {
  ContextOptions wanted = common.context;
  if ((plan_flags & RML_PLAN_STATISTICS) != 0) {
    wanted.library.debug_flags |= RML_DEBUG_KERNEL_STATISTICS;
  }
  const ContextHandle context = OpenContext(wanted);
  Session session(context, common.model, common.load_flags);
  const std::vector<ShapedInput> inputs = SetShapes(session, common.shapes);
  std::mt19937_64 random;  // Any seed will do, because only the shapes matter.
  for (const ShapedInput& input : inputs) {
    if (input.type.element) session.Bind(input.name, MakeUp(input, random));
  }
  Check(rmlPrepareModel(session.model()));
  const Json plan = session.Plan(plan_flags);
  if (common.json) {
    PrintJson(ToJson(context, inputs, plan));
  } else {
    Print(context, inputs, plan);
  }
  return kExitSuccess;
}

}  // namespace radeonml::cli
