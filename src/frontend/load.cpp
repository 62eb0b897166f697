#include "frontend/load.h"

#include <new>

#include "base/system/system.h"
#include "frontend/model_file.h"
#include "frontend/onnx/check/checker.h"
#include "frontend/tensorflow/translate.h"
#include "graph/load_error.h"

namespace radeonml::frontend {
namespace {

CheckedModel Read(ModelFile file, const std::shared_ptr<ExternalData>& external,
                  const Options& options, Report& report) {
  using google::protobuf::Arena;
  const auto arena = std::make_shared<Arena>();  // See `ToProto`.
  if (file.is_tensorflow()) {
    auto* graph = Arena::CreateMessage<graphdef::GraphDef>(arena.get());
    file.Parse(*graph);
    return tensorflow::Translate(*graph, arena, options, report);
  }
  auto* model = Arena::CreateMessage<onnx::ModelProto>(arena.get());
  file.Parse(*model);
  return Checker(*model, options, report).Run({arena, external});
}

enum class Wanted : bool { kReport, kModel };

Result Load(Wanted wanted, std::string name, const std::filesystem::path& file,
            const Options& options, const std::function<ModelFile()>& open) {
  Result result{.report = Report(std::move(name))};
  try {
    const auto external = std::make_shared<ExternalData>(file, options.files);
    CheckedModel model = Read(open(), external, options, result.report);
    model.run_repairs = RunRepairs(options.strict);
    if (wanted == Wanted::kModel && result.report.Count(Severity::kError) == 0) {
      external->ReadAll();
      result.model = std::make_shared<CheckedModel>(std::move(model));
    }
  } catch (const LoadError& error) {
    result.report.Add(error.ToEntry());
  } catch (const std::bad_alloc&) {
    const LoadError error(codes::kOutOfMemory, "there is not enough memory to read the model");
    result.report.Add(error.ToEntry());
  }
  return result;
}

}  // namespace

Result LoadFile(const std::filesystem::path& path, const Options& options) {
  return Load(Wanted::kModel, system::ToUtf8(path), path, options, [&] { return ModelFile(path); });
}

Report CheckFile(const std::filesystem::path& path, const Options& options) {
  return Load(Wanted::kReport, system::ToUtf8(path), path, options, [&] { return ModelFile(path); })
      .report;
}

Result LoadBuffer(std::span<const std::byte> bytes, Format format, const Options& options) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return Load(Wanted::kModel, "model in memory", {}, options,
              [&] { return ModelFile(text, format); });
}

}  // namespace radeonml::frontend
