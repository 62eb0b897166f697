#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace radeonml::cli {

/// Both throw an error that names the file and the cause.
std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace radeonml::cli
