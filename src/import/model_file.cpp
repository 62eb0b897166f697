#include "import/model_file.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <array>

#include "import/fault.h"
#include "import/files.h"

namespace radeonml::import {
namespace {

constexpr size_t kHeadBytes = 64;
/// The same as protobuf's limit for the binary format.
constexpr int kMaxTextNesting = 100;

void CheckSize(uint64_t size) {
  if (size == 0) Reject(codes::kNotOnnx, "the file is empty");
  if (!std::in_range<int32_t>(size)) {
    Reject(codes::kNotOnnx, "it has {} bytes, but an ONNX file holds less than 2 GiB", size);
  }
}

/// Whether `head` begins with a small `ir_version`, as every writer's output does.
bool BeginsLikeModel(std::string_view head) {
  return head.size() >= 2 && head[0] == '\x08' && head[1] > 0 && head[1] < ' ';
}

/// Whether `head` begins with a node, and that with its name: field 1 within field 1.
bool BeginsLikeGraphDef(std::string_view head) {
  if (!head.starts_with('\n')) return false;
  size_t length_end = 1;
  while (length_end < head.size() && (head[length_end] & 0x80) != 0) ++length_end;
  return length_end + 2 < head.size() && head[length_end + 1] == '\n' &&
         head.find('\x12', length_end) != std::string_view::npos;
}

/// Throws unless the bytes that begin with `head` gave a whole model.
void CheckParsed(const onnx::ModelProto& model, bool parsed, std::string_view head) {
  if (parsed && model.has_graph()) {
    // The opsets are written after the graph. They became mandatory in version 3.
    if (model.ir_version() < 3 || !model.opset_import().empty()) return;
    Reject(codes::kMissingOpset, "the model imports no opset; the file may be truncated");
  }
  if (head.starts_with("version https://git-lfs.")) {
    throw Fault(codes::kNotOnnx, "it is a Git LFS pointer, not the model itself",
                {"run \"git lfs pull\" in its repository"});
  }
  if (BeginsLikeGraphDef(head)) {
    Reject(codes::kTensorFlowGraph,
           "it looks like a TensorFlow graph, which is not implemented; convert it to ONNX");
  }
  if (BeginsLikeModel(head)) {
    Reject(codes::kDamagedFile, "it begins like an ONNX model, but is truncated or damaged");
  }
  Reject(codes::kNotOnnx, "it is not an ONNX model");
}

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void RecordError(int line, int column, absl::string_view message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  std::string text;
};

onnx::ModelProto ParseText(std::string_view text) {
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxTextNesting);
  onnx::ModelProto model;
  if (!parser.ParseFromString(text, &model)) {
    Reject(codes::kNotOnnx, "it is not an ONNX model in protobuf's text format: {}", error.text);
  }
  CheckParsed(model, true, {});
  return model;
}

}  // namespace

onnx::ModelProto ReadModel(const std::filesystem::path& path) {
  std::ifstream file = OpenFile(path);
  CheckSize(file.seekg(0, std::ios::end).tellg());
  std::array<char, kHeadBytes> head{};
  file.seekg(0).read(head.data(), head.size());
  file.clear();
  // Parsing from the stream spares a second copy of the weights.
  onnx::ModelProto model;
  const bool parsed = model.ParseFromIstream(&file.seekg(0));
  CheckParsed(model, parsed, {head.data(), head.size()});
  return model;
}

onnx::ModelProto ParseModel(std::string_view bytes, Format format) {
  CheckSize(bytes.size());
  if (format == Format::kText) return ParseText(bytes);
  onnx::ModelProto model;
  const bool parsed = model.ParseFromString(bytes);
  CheckParsed(model, parsed, bytes);
  return model;
}

}  // namespace radeonml::import
