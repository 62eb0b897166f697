#include "cli/cases.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/system/system.h"
#include "cli/files.h"

namespace radeonml::cli {
namespace {

namespace fs = std::filesystem;

bool IsCase(const fs::path& folder) {
  return fs::exists(ModelOfCase(folder)) || (fs::exists(FileOfCase(folder, "data.json")) &&
                                             !Numbered(folder, "test_data_set_", "").empty());
}

std::string NameOf(const fs::path& folder) {
  const fs::path whole = (system::Absolute(folder) / "").lexically_normal().parent_path();
  return (whole.parent_path().filename() / whole.filename()).generic_string();
}

/// Symbolic links are followed, so `seen` keeps a loop of them finite.
void Collect(const fs::path& folder, std::set<fs::path>& seen, std::vector<Case>& cases) {
  if (!seen.insert(system::RealPath(folder)).second) return;
  if (IsCase(folder)) cases.push_back({NameOf(folder), folder});
  std::set<fs::path> children;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory()) children.insert(entry.path());
  }
  for (const fs::path& child : children) Collect(child, seen, cases);
}

}  // namespace

fs::path FileOfCase(const fs::path& folder, std::string_view name) {
  if (fs::exists(folder / name)) return folder / name;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (LowerCase(entry.path().filename().string()) == name) return entry.path();
  }
  return folder / name;
}

fs::path ModelOfCase(const fs::path& folder) {
  for (const char* name : {"model.onnx", "model.pb", "model.pbtxt"}) {
    if (fs::path file = FileOfCase(folder, name); fs::exists(file)) return file;
  }
  return folder / "model.onnx";
}

std::vector<Case> FindCases(std::span<const fs::path> roots) {
  std::vector<Case> cases;
  std::set<fs::path> taken;
  for (const fs::path& root : roots) {
    if (!fs::is_directory(root)) Fail(Status::kFileNotFound, "{}: no such folder", root.string());
    std::set<fs::path> seen;
    std::vector<Case> found;
    Collect(root, seen, found);
    if (found.empty()) {
      Fail(Status::kFileNotFound, "{}: no case found; a case is a folder with a model.onnx",
           root.string());
    }
    for (Case& one : found) {
      if (taken.insert(system::RealPath(one.folder)).second) cases.push_back(std::move(one));
    }
  }
  return cases;
}

std::optional<Shard> ParseShard(std::string_view text) {
  const auto read = [](std::string_view digits, uint32_t& value) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc{} && end == digits.data() + digits.size();
  };
  const size_t slash = text.find('/');
  uint32_t number = 0;
  uint32_t count = 0;
  if (slash == std::string_view::npos || !read(text.substr(0, slash), number) ||
      !read(text.substr(slash + 1), count) || number < 1 || number > count) {
    return std::nullopt;
  }
  return Shard{number, count};
}

std::vector<Case> TakeShard(std::span<const Case> cases, Shard shard) {
  std::vector<Case> taken;
  for (size_t i = shard.number - 1; i < cases.size(); i += shard.count) taken.push_back(cases[i]);
  return taken;
}

std::vector<fs::path> Numbered(const fs::path& folder, std::string_view prefix,
                               std::string_view suffix) {
  std::multimap<unsigned, fs::path> by_number;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = LowerCase(entry.path().filename().string());
    if (!name.starts_with(prefix)) continue;
    unsigned number = 0;
    const auto [end, error] =
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    if (error == std::errc{} && end == suffix) by_number.emplace(number, entry.path());
  }
  std::vector<fs::path> paths;
  for (auto& [number, path] : by_number) paths.push_back(std::move(path));
  return paths;
}

std::vector<std::string> ReadLists(std::span<const fs::path> files) {
  constexpr std::string_view kSpace = " \t\r";
  std::vector<std::string> items;
  for (const fs::path& file : files) {
    std::istringstream lines(ReadFile(file));
    for (std::string line; std::getline(lines, line);) {
      line.resize(std::min(line.find('#'), line.size()));
      line.erase(line.find_last_not_of(kSpace) + 1);
      line.erase(0, line.find_first_not_of(kSpace));
      if (!line.empty()) items.push_back(line);
    }
  }
  return items;
}

bool MatchesAny(const std::string& name, std::span<const std::string> globs) {
  const std::string folder = name.substr(name.rfind('/') + 1);
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    const std::string& subject = glob.find('/') == std::string::npos ? folder : name;
    return system::MatchesGlob(subject, glob);
  });
}

}  // namespace radeonml::cli
