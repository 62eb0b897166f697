// Opens files, and tells the user what a file is when it is not the kind that was expected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/graph_names.h"
#include "graph/load_error.h"

namespace radeonml::frontend {

/// How many of a file's first bytes tell its kind.
constexpr size_t kHeadBytes = 512;

/// Opens a regular file, or throws a `LoadError` that says why it cannot.
std::ifstream OpenFile(const std::filesystem::path& given);
/// Returns the first `kHeadBytes`, and rewinds the file.
std::string ReadHead(std::ifstream& file);

/// Recognises text that a failed download leaves in place of data, such as an HTML page.
std::optional<LoadError> TextInPlaceOfData(std::string_view head);

bool BeginsLikeGraphDef(std::string_view head);

/// These explain why a file of `size` bytes gave no ONNX model, or no TensorFlow graph.
LoadError NoModel(std::string_view head, uint64_t size);
LoadError NoGraphDef(std::string_view head, uint64_t size);

}  // namespace radeonml::frontend
