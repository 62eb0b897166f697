#include "cli/files.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>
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
  if (!(file << contents).flush()) throw fmt::system_error(errno, "cannot write {}", path.string());
}

}  // namespace radeonml::cli
