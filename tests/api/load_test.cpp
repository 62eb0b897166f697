#include <unistd.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "api/support.h"
#include "cli/files.h"
#include "cli/temporary_folder.h"

namespace radeonml::testing {
namespace {

rml_status Load(const std::string& path) {
  rml_model model = nullptr;
  const rml_status status = rmlLoadModel(SharedContext(), path.c_str(), &model);
  CHECK((model != nullptr) == (status == RML_OK));
  rmlReleaseModel(model);
  return status;
}

/// Its Conv states a kernel_shape that its weights contradict.
std::string WarningModel() { return ChannelsLastModel(IntsAttribute("kernel_shape", "3, 3")); }

template <typename Action>
std::string StderrOf(const Action& action) {
  const TemporaryFolder folder;
  std::FILE* file = std::fopen(folder.Path("log").c_str(), "w");
  REQUIRE(file != nullptr);
  const int saved = dup(STDERR_FILENO);
  dup2(fileno(file), STDERR_FILENO);
  action();
  dup2(saved, STDERR_FILENO);
  close(saved);
  (void)std::fclose(file);
  return cli::ReadFile(folder.Path("log"));
}

TEST_CASE("a file that is no model gives a status, and a message with its name and the cause") {
  const TemporaryFolder folder;
  const std::string whole = cli::ReadFile(CaseFolder("core/where_bool_opset16") / "model.onnx");
  CHECK(Load(folder.Write("whole.onnx", whole)) == RML_OK);
  CheckRefused(Load(folder.Path("absent.onnx")), RML_ERROR_FILE_NOT_FOUND, {"absent.onnx"});
  CheckRefused(Load(folder.Write("a.onnx", "")), RML_ERROR_BAD_MODEL, {"a.onnx", "empty"});
  CheckRefused(Load(folder.Write("b.onnx", whole.substr(0, whole.size() / 2))), RML_ERROR_BAD_MODEL,
               {"b.onnx", "truncated"});
  CheckRefused(Load(folder.Write("c.onnx", "Dear reader,\nthis is a letter.\n")),
               RML_ERROR_BAD_MODEL, {"c.onnx", "ONNX"});
}

TEST_CASE("one rmlLoadModel names every fault") {
  for (const std::string name : {"three_faults", "unknown_custom_ops", "wrong_attribute_type"}) {
    INFO(name);
    const std::filesystem::path folder = CaseFolder("invalid/" + name);
    const auto expect = nlohmann::json::parse(cli::ReadFile(folder / "expect.json"));
    const rml_status status = Load(folder / "model.onnx");
    const bool valid_elsewhere = name == "unknown_custom_ops";
    CheckRefused(status, valid_elsewhere ? RML_ERROR_NOT_IMPLEMENTED : RML_ERROR_BAD_MODEL,
                 expect.at("mentions").get<Strings>());
  }
}

TEST_CASE("a binary buffer is not needed after the call") {
  std::string bytes =
      cli::ReadFile(CaseFolder("field/initializers_listed_as_inputs") / "model.onnx");
  const auto graph =
      GraphHandle::From(rmlLoadGraphFromBuffer, bytes.size(), bytes.data(), RML_GRAPH_FORMAT_ONNX);
  std::ranges::fill(bytes, '\xff');
  const auto run = [](rml_model model) {
    Check(rmlSetModelInput(model, "x", FloatTensor({1, 4}, {1, 2, 3, 4})));
    return Contents(InferResult(model));
  };
  const std::string path = CaseFolder("field/initializers_listed_as_inputs") / "model.onnx";
  CHECK(run(ModelHandle::From(rmlCreateModelFromGraph, SharedContext(), graph)) ==
        run(ModelHandle::From(rmlLoadModel, SharedContext(), path.c_str())));
}

TEST_CASE("a buffer needs its format stated") {
  rml_graph graph = nullptr;
  CheckRefused(rmlLoadGraphFromBuffer(1, "", RML_GRAPH_FORMAT_UNSPECIFIED, &graph),
               RML_ERROR_BAD_PARAMETER, {"format"});
}

TEST_CASE("a refused model's report comes as records, text and JSON, with no context") {
  const std::string path = CaseFolder("invalid/wrong_attribute_type") / "model.onnx";
  rml_report handle = nullptr;
  CHECK(rmlLoadGraphFromFileEx(path.c_str(), nullptr, nullptr, &handle) == RML_ERROR_BAD_MODEL);
  const ReportHandle report(handle);
  CHECK(Get<const char*>(rmlGetReportText, report, RML_REPORT_FORMAT_TEXT) ==
        std::string(rmlGetLastError()));
  CHECK(nlohmann::json::accept(Get<const char*>(rmlGetReportText, report, RML_REPORT_FORMAT_JSON)));
  REQUIRE(Get<size_t>(rmlGetReportNumEntries, report) == 1);
  auto entry = Get<rml_report_entry>(rmlGetReportEntry, report, 0);
  CHECK(entry.severity == RML_SEVERITY_ERROR);
  CHECK(entry.status == RML_ERROR_BAD_MODEL);
  CHECK(entry.node_index == 0);
  CHECK(std::string(entry.node_name) == "stem_act");
  CHECK(std::string(entry.op_type) == "LeakyRelu");
  CHECK(entry.message == doctest::Contains("alpha"));
  CheckRefused(rmlGetReportEntry(report, 1, &entry), RML_ERROR_BAD_PARAMETER, {"index is 1"});
}

TEST_CASE("a model keeps its warnings, and a strict load refuses it") {
  const std::string text = WarningModel();
  const auto report = ReportHandle::From(rmlGetModelReport, MakeModel(text));
  REQUIRE(Get<size_t>(rmlGetReportNumEntries, report) == 1);
  CHECK(Get<rml_report_entry>(rmlGetReportEntry, report, 0).severity == RML_SEVERITY_WARNING);

  const auto load = [&](uint64_t flags) {
    const rml_load_options options{sizeof options, flags};
    return rmlLoadGraphFromBufferEx(text.size(), text.data(), RML_GRAPH_FORMAT_ONNX_TXT, &options,
                                    nullptr, nullptr);
  };
  CheckRefused(load(RML_LOAD_STRICT), RML_ERROR_BAD_MODEL, {"make_mixed", "kernel_shape"});
  CheckRefused(load(0x100), RML_ERROR_NOT_IMPLEMENTED, {"0x100"});
}

TEST_CASE("warnings and failures are logged until logging is switched off") {
  const auto noisy = [] {
    LoadText(WarningModel());
    rmlInfer(nullptr);
  };
  const std::string log = StderrOf(noisy);
  CHECK(log.c_str() == doctest::Contains("kernel_shape"));
  CHECK(log.c_str() == doctest::Contains("model is NULL"));
  rmlSetLoggingEnabled(RML_FALSE);
  CHECK(StderrOf(noisy).empty());
  rmlSetLoggingEnabled(RML_TRUE);
}

}  // namespace
}  // namespace radeonml::testing
