#include "frontend/files.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <vector>

#include "base/system/system.h"
#include "graph/text.h"
#include "text/text.h"

namespace radeonml::frontend {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::string_view kExport = "export the model to ONNX, as with torch.onnx.export";
constexpr std::string_view kConvert = "convert it to ONNX, as with tf2onnx";
constexpr std::string_view kUnpack = "unpack it, and load the .onnx file inside";

struct Kind {
  size_t offset;  ///< Where `signature` stands; `npos` for anywhere in the head.
  std::string_view signature;
  std::string_view name;
  std::string_view hint;
};

constexpr auto kBinaryKinds = std::to_array<Kind>({
    {0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", "a PyTorch checkpoint", kExport},
    {0, "PK\x03\x04", "a ZIP archive", kUnpack},
    {0, "\x1f\x8b", "a gzip archive", kUnpack},
    {0, "BZh", "a bzip2 archive", kUnpack},
    {0, "\3757zXZ", "an xz archive", kUnpack},
    {0, "\x28\xb5\x2f\xfd", "a Zstandard archive", kUnpack},
    {0, "7z\xbc\xaf", "a 7-Zip archive", kUnpack},
    {0, "Rar!", "a RAR archive", kUnpack},
    {257, "ustar", "a tar archive", kUnpack},
    {4, "ORTM", "an .ort file, ONNX Runtime's own format",
     "load the .onnx file that it was made of"},
    {4, "TFL3", "a TensorFlow Lite model", kConvert},
    {0, "\x08\x01\x12", "a TensorFlow SavedModel", "freeze it, or convert it with tf2onnx"},
    {0, "\xff\xfe", "text in UTF-16", "save it as UTF-8"},
    {0, "\x89HDF", "an HDF5 file, such as Keras saves", kConvert},
    {4, "\0\0\0\0{\""sv, "a safetensors file, which has weights but no graph", kExport},
    {0, "GGUF", "a GGUF file, which has weights but no graph", kExport},
    {0, "\x93NUMPY", "a NumPy array"},
    {0, "\x89PNG", "a PNG picture"},
    {0, "\xff\xd8\xff", "a JPEG picture"},
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint", kExport},
    {0, "\x80\x03", "a Python pickle, such as a PyTorch checkpoint", kExport},
    {0, "\x80\x04", "a Python pickle, such as a PyTorch checkpoint", kExport},
    {0, "\x80\x05", "a Python pickle, such as a PyTorch checkpoint", kExport},
});

constexpr std::string_view kDownload = "download the file itself, and not the page about it";
constexpr std::string_view kAsText = "save it in the binary format, as with onnx.save";

/// In lower case, after any byte order signature and white space.
constexpr auto kTextKinds = std::to_array<Kind>({
    {0, "version https://git-lfs.", "a Git LFS pointer", "run \"git lfs pull\" in its repository"},
    {0, "<!doctype html", "an HTML page", kDownload},
    {std::string_view::npos, "<html", "an HTML page", kDownload},
    {0, "<?xml", "an XML document", kDownload},
    {0, "{", "a JSON document"},
    {0, "ir_version:", "ONNX in protobuf's text format", "load it as RML_GRAPH_FORMAT_ONNX_TXT"},
    {0, "node {", "TensorFlow in protobuf's text format", "load it as RML_GRAPH_FORMAT_TF_TXT"},
    {std::string_view::npos, "opset_import: [", "ONNX in its text syntax", kAsText},
});

bool IsOf(const Kind& kind, std::string_view head) {
  if (kind.offset == std::string_view::npos)
    return head.find(kind.signature) != std::string_view::npos;
  return head.substr(std::min(kind.offset, head.size())).starts_with(kind.signature);
}

std::string AsPlainText(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) head.remove_prefix(3);
  std::string text(head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size())));
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

LoadError ErrorOf(const Kind& kind) {
  std::vector<std::string> hints;
  if (!kind.hint.empty()) hints.emplace_back(kind.hint);
  return {codes::kNotOnnx, fmt::format("it is {}", kind.name), hints};
}

/// Whether `head` begins with a small `ir_version`, as every writer's output does.
bool BeginsLikeModel(std::string_view head) {
  return head.size() >= 2 && head[0] == '\x08' && head[1] > 0 && head[1] < ' ';
}

/// Where the graph ends, by the length that stands before it. 0 if `head` does not tell.
uint64_t EndOfGraph(std::string_view head) {
  using Wire = google::protobuf::internal::WireFormatLite;
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(head.data()),
                                                static_cast<int>(head.size()));
  const uint32_t graph =
      Wire::MakeTag(onnx::ModelProto::kGraphFieldNumber, Wire::WIRETYPE_LENGTH_DELIMITED);
  for (uint32_t tag = stream.ReadTag(); tag != graph; tag = stream.ReadTag()) {
    if (tag == 0 || !Wire::SkipField(&stream, tag)) return 0;
  }
  uint32_t length = 0;
  return stream.ReadVarint32(&length) ? uint64_t{length} + stream.CurrentPosition() : 0;
}

std::optional<LoadError> OtherKindOfFile(std::string_view head) {
  if (head.starts_with("PK") && head.find("data.pkl") != std::string_view::npos) {
    return ErrorOf(kBinaryKinds.front());
  }
  for (const Kind& kind : kBinaryKinds) {
    if (IsOf(kind, head)) return ErrorOf(kind);
  }
  if (head.find('\0') != std::string_view::npos || BeginsLikeModel(head)) return std::nullopt;
  const std::string text = AsPlainText(head);
  for (const Kind& kind : kTextKinds) {
    if (IsOf(kind, text)) return ErrorOf(kind);
  }
  return std::nullopt;
}

std::vector<std::string> ModelsIn(const fs::path& folder) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> hints;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error);
       entry != fs::directory_iterator() && hints.size() < kMostShown; entry.increment(error)) {
    const std::string extension = system::ToUtf8(entry->path().extension());
    if (text::InCase(extension, text::Case::kLower) != ".onnx") continue;
    hints.push_back(fmt::format("it holds {}", Quote(system::ToUtf8(entry->path().filename()))));
  }
  return hints;
}

}  // namespace

std::ifstream OpenFile(const fs::path& given) {
  const fs::path path = system::Openable(given);
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::not_found) Reject(codes::kUnreadableFile, "the file does not exist");
  if (error) Reject(codes::kUnreadableFile, "the file cannot be reached: {}", error.message());
  if (type == fs::file_type::directory) {
    throw LoadError(codes::kUnreadableFile, "it is a folder, not a file", ModelsIn(path));
  }
  if (type != fs::file_type::regular) Reject(codes::kUnreadableFile, "it is not a regular file");
  std::ifstream file(path, std::ios::binary);
  if (!file) Reject(codes::kUnreadableFile, "the file cannot be opened for reading");
  return file;
}

std::string ReadHead(std::ifstream& file) {
  std::string head(kHeadBytes, '\0');
  head.resize(file.seekg(0).read(head.data(), kHeadBytes).gcount());
  file.clear();
  file.seekg(0);
  return head;
}

bool BeginsLikeGraphDef(std::string_view head) {
  // A node, and in it its name: field 1 within field 1.
  if (!head.starts_with('\n')) return false;
  size_t length_end = 1;
  while (length_end < head.size() && (head[length_end] & 0x80) != 0) ++length_end;
  return length_end + 2 < head.size() && head[length_end + 1] == '\n' &&
         head.find('\x12', length_end) != std::string_view::npos;
}

std::optional<LoadError> TextInPlaceOfData(std::string_view head) {
  // Weights may begin with any few bytes, so only long signatures count.
  constexpr size_t kShortestSignature = 10;
  const std::string text = AsPlainText(head);
  for (const Kind& kind : kTextKinds) {
    if (kind.signature.size() >= kShortestSignature && IsOf(kind, text)) return ErrorOf(kind);
  }
  return std::nullopt;
}

LoadError NoModel(std::string_view head, uint64_t size) {
  if (size == 0) return {codes::kNotOnnx, "the file is empty"};
  if (const std::optional<LoadError> other = OtherKindOfFile(head)) {
    return other->Within("it is not an ONNX model");
  }
  if (BeginsLikeGraphDef(head)) {
    return {codes::kNotOnnx,
            "it is not an ONNX model: it looks like a TensorFlow graph",
            {"load it as RML_GRAPH_FORMAT_TF"}};
  }
  if (!std::in_range<int32_t>(size)) {
    return {codes::kNotOnnx,
            fmt::format("it has {} bytes, but an ONNX file holds less than 2 GiB", size),
            {"save the weights as external data"}};
  }
  if (!BeginsLikeModel(head)) return {codes::kNotOnnx, "it is not an ONNX model"};
  if (const uint64_t end = EndOfGraph(head); end > size) {
    return {codes::kDamagedFile,
            fmt::format("it is truncated: it has {} bytes of at least {}", size, end),
            {"a download or a copy was cut off; get the file again"}};
  }
  return {codes::kDamagedFile, "it begins like an ONNX model, but is truncated or damaged"};
}

LoadError NoGraphDef(std::string_view head, uint64_t size) {
  if (size == 0) return NoModel(head, size);
  constexpr std::string_view kIsNone = "it is not a TensorFlow graph";
  if (const std::optional<LoadError> other = OtherKindOfFile(head)) return other->Within(kIsNone);
  if (BeginsLikeGraphDef(head)) {
    return {codes::kDamagedFile, "it begins like a TensorFlow graph, but is truncated or damaged"};
  }
  if (!BeginsLikeModel(head)) return {codes::kNotOnnx, std::string(kIsNone)};
  return ErrorOf({.name = "an ONNX model", .hint = "load it as RML_GRAPH_FORMAT_ONNX"})
      .Within(kIsNone);
}

}  // namespace radeonml::frontend
