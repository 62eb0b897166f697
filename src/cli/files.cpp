#include "cli/files.h"

#include <fmt/format.h>

#include <fstream>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace radeonml::cli {

std::string ReadFile(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) {
    Fail(Status::kBadParameter, "{}: it is a folder, not a file", path.string());
  }
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw fmt::system_error(errno, "cannot read {}", path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void WriteFile(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  file << contents;
  file.close();
  if (!file) throw fmt::system_error(errno, "cannot write {}", path.string());
}

void ReplaceFile(const std::filesystem::path& path, std::string_view contents) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  // Several machines of a farm may be writing the same frame.
  const std::filesystem::path draft =
      path.parent_path() / fmt::format(".rml-{:08x}.part", std::random_device()());
  try {
    WriteFile(draft, contents);
    std::filesystem::rename(draft, path);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

}  // namespace radeonml::cli
