#include "api/tools.h"

#include "api/handles.h"
#include "runtime/host_audit.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

tools::Step ToStep(const runtime::StepSummary& summary, const runtime::Model& model,
                   bool disassemble) {
  tools::Step step{
      .schedule = summary.schedule,
      .result = summary.result,
      .groups = summary.groups,
      .flops = summary.flops,
      .bytes = summary.bytes,
      .definition = summary.definition,
      .source = summary.source,
      .disassembly = disassemble && summary.kernel ? summary.kernel->Disassemble() : "",
      .on_host = !summary.kernel,
      .needlessly_on_host = IsNeedlesslyOnHost(summary, model.checked(), model.context())};
  for (const auto& node : summary.nodes) {
    step.nodes.push_back(Describe(*node));
    step.operators.push_back(node->op);
  }
  return step;
}

}  // namespace

rml_status rmlToolsCreateContext(const tools::ContextOptions* options, rml_context* context) {
  return Guard(__func__, [&] {
    rml_context& result = NewHandle(context, "context");
    NotNull(options, "options");
    result = new _rml_context(options->device, {.schedule = options->schedule,
                                                .float16_operands = options->float16_operands,
                                                .without_float64 = options->without_float64});
  });
}

rml_status rmlToolsGetCounters(rml_context context, tools::Counters* counters) {
  return Guard(__func__, [&] {
    const device::Counters& ours = NotNull(context, "context")->context->device().counters();
    *NotNull(counters, "counters") = {.allocations = ours.allocations,
                                      .live_bytes = ours.live_bytes,
                                      .compilations = ours.compilations,
                                      .recordings = ours.recordings};
  });
}

rml_status rmlToolsGetPlan(rml_model model, bool disassemble, tools::Plan* plan) {
  return WithModel(__func__, model, [&](runtime::Model& ours) {
    const runtime::PlanSummary summary = ours.Summarize();
    *NotNull(plan, "plan") = {.constant_bytes = summary.constant_bytes,
                              .scratch_bytes = summary.scratch_bytes,
                              .complete = summary.complete};
    for (const runtime::StepSummary& step : summary.steps) {
      plan->steps.push_back(ToStep(step, ours, disassemble));
    }
  });
}

rml_status rmlToolsTimeSteps(rml_model model, std::vector<double>* seconds) {
  return WithModel(__func__, model, [&](runtime::Model& ours) {
    NotNull(seconds, "seconds")->clear();
    ours.Infer(seconds);
  });
}

rml_status rmlToolsReadValueName(const rml_char* path, std::string* name) {
  return Guard(__func__,
               [&] { *NotNull(name, "name") = import::ReadValueName(NotNull(path, "path")); });
}

rml_status rmlToolsReadValueFile(const rml_char* path, const import::Type* type,
                                 import::HostValue* value) {
  return Guard(__func__, [&] {
    *NotNull(value, "value") = import::ReadValueFile(NotNull(path, "path"), *NotNull(type, "type"));
  });
}

rml_status rmlToolsWriteValueFile(const rml_char* path, const char* name, const import::Type* type,
                                  const import::HostValue* value) {
  return Guard(__func__, [&] {
    import::WriteValueFile(NotNull(path, "path"), NotNull(name, "name"), *NotNull(type, "type"),
                           *NotNull(value, "value"));
  });
}

void rmlToolsStopLoggingFailures() { SetThreadLogsFailures(false); }
