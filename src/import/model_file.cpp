#include "import/model_file.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <string>

#include "import/fault.h"
#include "import/files.h"
#include "import/wrong_files.h"

namespace radeonml::import {
namespace {

using google::protobuf::io::CodedInputStream;

/// In messages. A subgraph is three deep, and the last one's types and tensors need a few more.
constexpr int kMaxMessageNesting = 3 * kMaxNesting + 32;

bool HasSizeOfModel(uint64_t size) { return size > 0 && std::in_range<int32_t>(size); }

/// Whether the rest of a model, graph, node or attribute holds subgraphs past the limit. It follows
/// the field numbers of "graph", "node", "attribute", and then "g" back to a graph.
bool NestsTooDeeply(CodedInputStream& stream, int depth = 0) {
  using Wire = google::protobuf::internal::WireFormatLite;
  if (depth > 3 * kMaxNesting + 1) return true;
  const int wanted = depth == 0 ? 7 : std::array{6, 1, 5}[depth % 3];
  for (uint32_t tag = stream.ReadTag(); tag != 0; tag = stream.ReadTag()) {
    if (tag != Wire::MakeTag(wanted, Wire::WIRETYPE_LENGTH_DELIMITED)) {
      if (!Wire::SkipField(&stream, tag)) return false;
      continue;
    }
    const CodedInputStream::Limit limit = stream.ReadLengthAndPushLimit();
    if (NestsTooDeeply(stream, depth + 1)) return true;
    stream.PopLimit(limit);
  }
  return false;
}

/// `open` calls its argument with a stream from the first byte on.
template <typename Open>
bool Parse(const Open& open, onnx::ModelProto& model) {
  const auto parse = [&](CodedInputStream& stream) {
    stream.SetRecursionLimit(kMaxMessageNesting);
    return model.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
  };
  if (open(parse)) return true;
  if (open([](CodedInputStream& stream) { return NestsTooDeeply(stream); })) {
    Reject(codes::kLimit, "subgraphs nest more than {} deep", kMaxNesting);
  }
  return false;
}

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

void ParseText(std::string_view text, onnx::ModelProto& model) {
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxMessageNesting);
  if (!parser.ParseFromString(text, &model)) {
    Reject(codes::kNotOnnx, "it is not an ONNX model in protobuf's text format: {}", error.text);
  }
  CheckParsed(model, true, {}, text.size());
}

}  // namespace

void ReadModel(const std::filesystem::path& path, onnx::ModelProto& model) {
  std::ifstream file = OpenFile(path);
  const uint64_t size = file.seekg(0, std::ios::end).tellg();
  const std::string head = ReadHead(file);
  // Parsing from the stream spares a second copy of the weights.
  const auto open = [&](const auto& read) {
    file.clear();
    google::protobuf::io::IstreamInputStream bytes(&file.seekg(0));
    CodedInputStream stream(&bytes);
    return read(stream);
  };
  CheckParsed(model, HasSizeOfModel(size) && Parse(open, model), head, size);
}

void ParseModel(std::string_view bytes, Format format, onnx::ModelProto& model) {
  const bool has_size = HasSizeOfModel(bytes.size());
  if (has_size && format == Format::kText) return ParseText(bytes, model);
  const auto open = [&](const auto& read) {
    CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()),
                            static_cast<int>(bytes.size()));
    return read(stream);
  };
  CheckParsed(model, has_size && Parse(open, model), bytes, bytes.size());
}

}  // namespace radeonml::import
