// Settings and the cache on disk, for both libraries.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cuda_sim {

/// The value of an environment variable. An empty one counts as unset.
std::string Setting(const char* name, std::string_view fallback = {});

/// A file name that depends on `content` alone.
std::string Digest(std::string_view content);

/// The place of a file in the cache. Its folder exists.
std::filesystem::path CachePath(const std::string& name);

/// A path beside `path` that no other thread or process uses.
std::filesystem::path TemporaryPath(const std::filesystem::path& path);

std::optional<std::string> ReadFile(const std::filesystem::path& path);

/// Other processes see all of the file, or none.
void WriteFile(const std::filesystem::path& path, std::string_view content);

}  // namespace cuda_sim
