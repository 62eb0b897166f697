#include "import/model_file.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <string>

#include "import/fault.h"
#include "import/files.h"
#include "import/wrong_files.h"

namespace radeonml::import {
namespace {

/// The same as protobuf's limit for the binary format.
constexpr int kMaxTextNesting = 100;

bool HasSizeOfModel(uint64_t size) { return size > 0 && std::in_range<int32_t>(size); }

/// Throws unless the `size` bytes that begin with `head` gave a whole model.
void CheckParsed(const onnx::ModelProto& model, bool parsed, std::string_view head, uint64_t size) {
  if (!parsed || !model.has_graph()) throw NoModel(head.substr(0, kHeadBytes), size);
  // The opsets are written after the graph. They became mandatory in version 3.
  if (model.ir_version() >= 3 && model.opset_import().empty()) {
    Reject(codes::kMissingOpset, "the model imports no opset; the file may be truncated");
  }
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
  CheckParsed(model, true, {}, text.size());
  return model;
}

}  // namespace

onnx::ModelProto ReadModel(const std::filesystem::path& path) {
  std::ifstream file = OpenFile(path);
  const uint64_t size = file.seekg(0, std::ios::end).tellg();
  const std::string head = ReadHead(file);
  // Parsing from the stream spares a second copy of the weights.
  onnx::ModelProto model;
  CheckParsed(model, HasSizeOfModel(size) && model.ParseFromIstream(&file), head, size);
  return model;
}

onnx::ModelProto ParseModel(std::string_view bytes, Format format) {
  const bool has_size = HasSizeOfModel(bytes.size());
  if (has_size && format == Format::kText) return ParseText(bytes);
  onnx::ModelProto model;
  CheckParsed(model, has_size && model.ParseFromString(bytes), bytes, bytes.size());
  return model;
}

}  // namespace radeonml::import
