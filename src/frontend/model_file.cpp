#include "frontend/model_file.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <limits>
#include <locale>

#include "frontend/files.h"
#include "frontend/tensorflow/text.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

using google::protobuf::io::CodedInputStream;

/// In messages. A subgraph is three deep, and the last one's types and tensors need a few more.
constexpr int kMaxMessageNesting = 3 * kMaxNesting + 32;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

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

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  std::string text;
};

/// In protobuf's text format, the name of the first field. Empty for anything else.
std::string FirstField(std::istream& text) {
  text.imbue(std::locale::classic());
  while ((text >> std::ws).peek() == '#') {
    text.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  std::string name;
  while (name.size() < kHeadBytes &&
         ((text.peek() >= 'a' && text.peek() <= 'z') || text.peek() == '_')) {
    name += static_cast<char>(text.get());
  }
  const int next = (text >> std::ws).peek();
  return next == ':' || next == '{' || next == '<' ? name : "";
}

Format FormatOf(std::ifstream& file, std::string_view head) {
  const std::string field =
      FirstField(file.seekg(head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  if (onnx::ModelProto::descriptor()->FindFieldByName(field) != nullptr) return Format::kOnnxText;
  if (IsOneOf(field, "library node version versions")) return Format::kTensorFlowText;
  return BeginsLikeGraphDef(head) ? Format::kTensorFlow : Format::kOnnx;
}

}  // namespace

ModelFile::ModelFile(const std::filesystem::path& path)
    : file_(OpenFile(path)),
      size_(file_.seekg(0, std::ios::end).tellg()),
      head_(ReadHead(file_)),
      format_(FormatOf(file_, head_)) {}

ModelFile::ModelFile(std::string_view bytes, Format format)
    : bytes_(bytes), size_(bytes.size()), head_(bytes.substr(0, kHeadBytes)), format_(format) {}

bool ModelFile::WithStream(const std::function<bool(CodedInputStream&)>& read) {
  if (!HasSizeOfModel(size_)) return false;
  if (!file_.is_open()) {
    CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes_.data()),
                            static_cast<int>(size_));
    return read(stream);
  }
  // Parsing from the stream spares a second copy of the weights.
  file_.clear();
  google::protobuf::io::IstreamInputStream bytes(&file_.seekg(0));
  CodedInputStream stream(&bytes);
  return read(stream);
}

void ModelFile::ParseText(google::protobuf::Message& message, std::string_view what) {
  std::string whole;
  if (!WithStream([&](CodedInputStream& stream) {
        return stream.ReadString(&whole, static_cast<int>(size_));
      })) {
    throw NoModel(head_, size_);
  }
  std::string_view text = whole;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.ends_with('\0')) text.remove_suffix(1);  // A C program passes `sizeof` its literal.
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(kMaxMessageNesting);
  parser.AllowUnknownField(is_tensorflow());
  if (!parser.ParseFromString(std::string(text), &message)) {
    Reject(codes::kNotOnnx, "it is not {} in protobuf's text format: {}", what, error.text);
  }
}

void ModelFile::Parse(onnx::ModelProto& model) {
  const auto parse = [&](CodedInputStream& stream) {
    stream.SetRecursionLimit(kMaxMessageNesting);
    return model.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
  };
  if (format_ == Format::kOnnxText) {
    ParseText(model, "an ONNX model");
    if (!model.has_graph()) Reject(codes::kNotOnnx, "it is not an ONNX model: it has no graph");
  } else if (!WithStream(parse) || !model.has_graph()) {
    if (WithStream([](CodedInputStream& stream) { return NestsTooDeeply(stream); })) {
      Reject(codes::kLimit, "subgraphs nest more than {} deep", kMaxNesting);
    }
    throw NoModel(head_, size_);
  }
  // The opsets are written after the graph. They became mandatory in version 3.
  if (model.ir_version() >= 3 && model.opset_import().empty()) {
    Reject(codes::kMissingOpset, "the model imports no opset; the file may be truncated");
  }
}

void ModelFile::Parse(graphdef::GraphDef& graph) {
  bool is_parsed = false;
  if (format_ == Format::kTensorFlowText) {
    const auto reflective = tensorflow::NewReflectiveGraph();
    ParseText(*reflective, "a TensorFlow graph");
    is_parsed = graph.ParseFromString(reflective->SerializeAsString());
  } else {
    is_parsed = WithStream([&](CodedInputStream& stream) {
      return graph.ParseFromCodedStream(&stream) && stream.ConsumedEntireMessage();
    });
  }
  if (!is_parsed || graph.node().empty()) throw NoGraphDef(head_, size_);
}

}  // namespace radeonml::frontend
