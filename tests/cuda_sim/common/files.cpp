#include "common/files.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <stdexcept>

namespace cuda_sim {

std::string Setting(const char* name, std::string_view fallback) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : fallback);
}

std::string Digest(std::string_view content) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(content));
}

std::filesystem::path CachePath(const std::string& name) {
  const auto folder = std::filesystem::absolute(Setting("CUDA_SIM_CACHE", CUDA_SIM_DIR "/cache"));
  std::filesystem::create_directories(folder);
  return folder / name;
}

std::filesystem::path TemporaryPath(const std::filesystem::path& path) {
  std::random_device random;
  return fmt::format("{}.{:x}{:x}.tmp", path.string(), random(), random());
}

std::optional<std::string> ReadFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void WriteFile(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path temporary = TemporaryPath(path);
  if (!(std::ofstream(temporary, std::ios::binary) << content << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
  std::filesystem::rename(temporary, path);
}

}  // namespace cuda_sim
