#include "import/import.h"

#include <new>

#include "import/checker.h"
#include "import/fault.h"
#include "import/model_file.h"

namespace radeonml::import {
namespace {

Result Load(std::string name, const std::filesystem::path& file, const Options& options,
            const std::function<void(onnx::ModelProto&)>& read) {
  Result result{.report = Report(std::move(name))};
  try {
    const auto arena = std::make_shared<google::protobuf::Arena>();  // See `ToProto`.
    auto* proto = google::protobuf::Arena::Create<onnx::ModelProto>(arena.get());
    read(*proto);
    CheckedModel model = Checker(*proto, options, result.report).Run({arena, file});
    if (result.report.Count(Severity::kError) == 0) {
      result.model = std::make_shared<CheckedModel>(std::move(model));
    }
  } catch (const Fault& fault) {
    result.report.Add(fault.ToEntry());
  } catch (const std::bad_alloc&) {
    const Fault fault(codes::kOutOfMemory, "there is not enough memory to read the model");
    result.report.Add(fault.ToEntry());
  }
  return result;
}

}  // namespace

Result LoadFile(const std::filesystem::path& path, const Options& options) {
  return Load(path.string(), path, options,
              [&](onnx::ModelProto& model) { ReadModel(path, model); });
}

Result LoadBuffer(std::span<const std::byte> bytes, Format format, const Options& options) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return Load("model in memory", {}, options,
              [&](onnx::ModelProto& model) { ParseModel(text, format, model); });
}

}  // namespace radeonml::import
