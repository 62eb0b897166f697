#include "frontend/support.h"

#include <fmt/ranges.h>
#include <google/protobuf/text_format.h>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <fstream>
#include <random>

namespace radeonml::frontend {
namespace {

std::string WithHeader(const std::string& proto_text) {
  return R"(ir_version: 10 opset_import { version: 18 } opset_import { domain: "local" version: 1 })" +
         proto_text;
}

}  // namespace

Options Without(std::vector<std::string> ops) {
  const auto has_lowering = [ops = std::move(ops)](std::string_view, std::string_view op) {
    return std::ranges::count(ops, op) == 0;
  };
  return {.has_lowering = has_lowering, .supports_type = [](const Type&) { return true; }};
}

std::string SerializeSyntax(const std::string& text, int opset, int ir_version) {
  const std::string whole = fmt::format(
      R"(<ir_version: {}, opset_import: ["": {}, "local": 1, "com.microsoft": 1]> main {})",
      ir_version, opset, text);
  onnx::ModelProto model;
  const auto status = onnx::OnnxParser::Parse(model, whole);
  REQUIRE_MESSAGE(status.IsOK(), status.ErrorMessage());
  return model.SerializeAsString();
}

Result LoadSyntax(const std::string& text, const Options& options, int opset, int ir_version) {
  const std::string bytes = SerializeSyntax(text, opset, ir_version);
  return LoadBuffer(std::as_bytes(std::span(bytes)), Format::kOnnx, options);
}

Result LoadProtoText(const std::string& text) {
  const std::string whole = WithHeader(text);
  return LoadBuffer(std::as_bytes(std::span(whole)), Format::kOnnxText, Without());
}

std::string Serialize(const std::string& proto_text) {
  onnx::ModelProto model;
  REQUIRE(google::protobuf::TextFormat::ParseFromString(WithHeader(proto_text), &model));
  return model.SerializeAsString();
}

CheckedModel Loaded(const Result& result) {
  REQUIRE_MESSAGE(result.model, result.report.ToText());
  return *result.model;
}

std::string Codes(const Result& result) {
  std::vector<std::string> codes(result.report.entries().size());
  std::ranges::transform(result.report.entries(), codes.begin(), &Entry::code);
  return fmt::to_string(fmt::join(codes, " "));
}

std::string Ops(const Graph& graph) {
  std::vector<std::string> ops(graph.nodes.size());
  std::ranges::transform(graph.nodes, ops.begin(), &Node::op);
  return fmt::to_string(fmt::join(ops, " "));
}

const Value& Named(const CheckedModel& model, const std::string& name) {
  return model.values.at(model.names.at(name));
}

std::string TypeNamed(const CheckedModel& model, const std::string& name) {
  return Describe(Named(model, name).type);
}

void CheckOneEntry(const Result& result, std::string_view code, std::string_view words) {
  const std::string text = result.report.ToText();
  INFO(text);
  CHECK(Codes(result) == code);
  CHECK_MESSAGE(text.find(words) != std::string::npos, words);
}

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() /
            fmt::format("rml-import-{:08x}", std::random_device()())) {
  REQUIRE(std::filesystem::create_directory(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::Write(const std::string& name, std::string_view bytes) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

}  // namespace radeonml::frontend
