#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace radeonml::cli {

/// Returns the extension in lower case, with its dot.
std::string ExtensionOf(const std::filesystem::path& path);
/// Only ASCII's letters change.
std::string LowerCase(std::string text);

// The rest throw an error that names the file and the cause.

std::string ReadFile(const std::filesystem::path& path);

struct FileContents {
  std::filesystem::path path;
  std::string_view contents;
};

/// Writes temporary files and renames them once all are on disk, so a failed write changes nothing
/// and a crash leaves no partial file. Creates the parent folders.
///
/// A file that is replaced keeps its permissions and its symbolic links, and its other hard links
/// keep the old contents. A device or a pipe is written to as it is.
void ReplaceFiles(std::span<const FileContents> files);
void ReplaceFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace radeonml::cli
