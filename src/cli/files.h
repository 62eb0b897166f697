#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace radeonml::cli {

/// All throw an error that names the file and the cause.
std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view contents);
/// However the program ends, `path` is either whole or as it was. It makes the folders above it.
void ReplaceFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace radeonml::cli
