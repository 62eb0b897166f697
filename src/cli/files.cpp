#include "cli/files.h"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <list>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/system/system.h"
#include "base/system/writing.h"

namespace radeonml::cli {
namespace {

namespace fs = std::filesystem;

template <typename Function>
void Writing(const fs::path& path, const Function& function) {
  try {
    function();
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

/// A hidden temporary file beside the target, which replaces it on `Commit`.
class Draft {
 public:
  Draft(const FileContents& file, fs::path target)
      : file_(file),
        target_(std::move(target)),
        // The name is random because several machines of a farm may write the same frame.
        path_(target_.parent_path() / fmt::format(".rml-{:08x}.part", std::random_device()())) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }

  void Write() const {
    Writing(file_.path, [&] { system::WriteDraft(path_, target_, file_.contents); });
  }
  void Commit() const {
    Writing(file_.path, [&] { system::MoveDraft(path_, target_); });
  }

 private:
  const FileContents& file_;
  fs::path target_;
  fs::path path_;
};

}  // namespace

std::string ExtensionOf(const fs::path& path) { return LowerCase(path.extension().string()); }

std::string LowerCase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string ReadFile(const fs::path& path) {
  if (fs::is_directory(path)) {
    Fail(Status::kBadParameter, "{}: it is a folder, not a file", path.string());
  }
  const std::ifstream file(system::Openable(path), std::ios::binary);
  if (!file) throw fmt::system_error(errno, "cannot read {}", path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void ReplaceFiles(std::span<const FileContents> files) {
  std::vector<std::pair<const FileContents*, fs::path>> targets;
  for (const FileContents& file : files) {
    Writing(file.path, [&] {
      if (file.path.has_parent_path()) system::CreateFolders(file.path.parent_path());
      const fs::file_status status = fs::status(file.path);
      const fs::path target = system::Resolved(file.path);
      if (system::DescriptorOf(target)) return system::WriteStream(target, file.contents);
      // A pipe may wait for its reader, so it is written while an interrupt still ends the program.
      if (fs::exists(status) && !fs::is_regular_file(status)) {
        return system::WriteStream(file.path, file.contents);
      }
      targets.emplace_back(&file, target);
    });
  }
  system::DeferInterrupts([&] {
    std::list<Draft> drafts;
    for (const auto& [file, target] : targets) drafts.emplace_back(*file, target).Write();
    for (const Draft& draft : drafts) draft.Commit();
  });
}

void ReplaceFile(const fs::path& path, std::string_view contents) {
  ReplaceFiles(std::array{FileContents{path, contents}});
}

}  // namespace radeonml::cli
