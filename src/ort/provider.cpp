#include "ort/provider.h"

#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ort/model_writer.h"
#include "ort/partition.h"

namespace radeonml::ort {
namespace {

std::string TextOf(rml_report report) {
  return Get<const char*>(rmlGetReportText, report, RML_REPORT_FORMAT_TEXT);
}

bool IsAccepted(Ort::ConstGraph graph, Ort::ConstNode node) {
  try {
    return CheckNode(graph, node).status == RML_OK;
  } catch (const Ort::Exception&) {
    return false;
  }
}

}  // namespace

Provider::Provider(std::shared_ptr<Memory> memory, Context context, const OrtLogger* logger)
    : OrtEp{.ort_version_supported = kApiVersion},
      memory_(std::move(memory)),
      context_(std::move(context)),
      logger_(logger) {
  GetName = [](const OrtEp*) noexcept { return kName; };
  GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* claims) noexcept {
    return Guard([&] { static_cast<Provider*>(self)->Claim(Ort::ConstGraph(graph), claims); });
  };
  Compile = [](OrtEp* self, const OrtGraph** graphs, const OrtNode** fused, size_t count,
               OrtNodeComputeInfo** kernels, OrtNode**) noexcept {
    return Guard([&] {
      std::vector<std::unique_ptr<Kernel>> made(count);
      for (size_t i = 0; i < count; ++i)
        made[i] = static_cast<Provider*>(self)->KernelOf(Ort::ConstGraph(graphs[i]),
                                                         Ort::ConstNode(fused[i]));
      for (size_t i = 0; i < count; ++i) kernels[i] = made[i].release();
    });
  };
  ReleaseNodeComputeInfos = [](OrtEp*, OrtNodeComputeInfo** kernels, size_t count) noexcept {
    for (OrtNodeComputeInfo* kernel : std::span(kernels, count))
      delete static_cast<Kernel*>(kernel);
  };
  Log(ORT_LOGGING_LEVEL_INFO,
      std::string("RadeonML runs on ") +
          Get<rml_device_info>(rmlGetContextDeviceInfo, *context_).selector);
}

void Provider::Claim(Ort::ConstGraph graph, OrtEpGraphSupportInfo* claims) const {
  // Subgraphs are offered first. One that can go with its If, Loop or Scan must be left as it is.
  if (const Ort::ConstNode holder = graph.GetParentNode();
      holder != nullptr && IsAccepted(graph, holder))
    return;
  const OrtNodeFusionOptions options{.ort_version_supported = kApiVersion,
                                     .drop_constant_initializers = true};
  std::set<const OrtNode*> left;  // Though they can run.
  const auto can_run = [&](Ort::ConstNode node) {
    return CanRun(graph, node) && left.insert(node).second;
  };
  for (const auto& group : Partition(graph, can_run)) {
    Ort::ThrowOnError(Ort::GetEpApi().EpGraphSupportInfo_AddNodesToFuse(claims, group.data(),
                                                                        group.size(), &options));
    for (const OrtNode* node : group) left.erase(node);
  }
  for (const OrtNode* node : left) {
    LogLeft(ORT_LOGGING_LEVEL_INFO, Ort::ConstNode(node),
            "it would pass a sequence, a map or an optional to or from ONNX Runtime");
  }
}

bool Provider::CanRun(Ort::ConstGraph graph, Ort::ConstNode node) const {
  if (!node.GetEpName().empty()) return false;  // A provider has it already.
  const auto refuse = [&](OrtLoggingLevel level, const std::string& cause) {
    LogLeft(level, node, cause);
    return false;
  };
  try {
    const Loaded checked = CheckNode(graph, node);
    if (checked.status == RML_OK) return true;
    // It may be the application's operator, or a function that ONNX Runtime has yet to inline.
    const bool is_expected =
        Get<rml_report_entry>(rmlGetReportEntry, checked.report, size_t{0}).code ==
        std::string_view("custom-operator");
    return refuse(is_expected ? ORT_LOGGING_LEVEL_INFO : ORT_LOGGING_LEVEL_WARNING,
                  TextOf(checked.report));
  } catch (const Ort::Exception& error) {
    return refuse(ORT_LOGGING_LEVEL_INFO, error.what());
  }
}

std::unique_ptr<Kernel> Provider::KernelOf(Ort::ConstGraph graph, Ort::ConstNode fused) const {
  const Loaded loaded = LoadFused(graph, fused.GetOutputs());
  if (loaded.status != RML_OK) throw Ort::Exception(TextOf(loaded.report), CodeOf(loaded.status));
  if (Get<size_t>(rmlGetReportNumEntries, loaded.report) > 0)
    Log(ORT_LOGGING_LEVEL_WARNING, TextOf(loaded.report));
  return std::make_unique<Kernel>(memory_, context_, loaded.graph, fused);
}

void Provider::LogLeft(OrtLoggingLevel level, Ort::ConstNode node, const std::string& cause) const {
  Log(level, "RadeonML leaves node \"" + node.GetName() + "\" (" + node.GetOperatorType() +
                 ") to other providers: " + cause);
}

void Provider::Log(OrtLoggingLevel level, const std::string& message) const {
  logger_.LogMessage(level, ORT_TSTR("RadeonML"), 0, "", message.c_str());
}

}  // namespace radeonml::ort
