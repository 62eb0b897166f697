#include "cli/overwrites.h"

#include <map>
#include <optional>
#include <sstream>
#include <system_error>
#include <utility>

#include "base/system/system.h"
#include "base/system/writing.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/handles.h"

namespace radeonml::cli {
namespace {

namespace fs = std::filesystem;

/// Identifies a file that may not exist: an existing file or folder, and a path relative to it.
using Place = std::pair<system::FileId, fs::path>;

/// Replacing one hard link leaves the others as they were.
enum class HardLinks : bool { kAreOneFile, kAreApart };

Place PlaceOf(const fs::path& path, HardLinks links) {
  const fs::path whole = system::Resolved(path);
  std::error_code error;
  const bool goes_by_name = links == HardLinks::kAreApart && fs::hard_link_count(whole, error) > 1;
  for (fs::path above = goes_by_name ? whole.parent_path() : whole;; above = above.parent_path()) {
    const std::optional<system::FileId> id = system::IdOf(above);
    if (id || !above.has_relative_path()) {
      return {id.value_or(system::FileId()), system::Folded(whole.lexically_relative(above))};
    }
  }
}

/// Looks up which job writes to a path.
class Writers {
 public:
  struct Writer {
    const Job* job;
    const fs::path* output;
  };

  Writers(std::span<const Job> jobs, HardLinks links) : links_(links) {
    for (const Job& job : jobs) {
      for (const fs::path& output : job.outputs) {
        std::error_code error;
        if (fs::is_character_file(output, error)) continue;  // Such as /dev/null.
        writers_.emplace(PlaceOf(output, links), Writer{&job, &output});
        has_old_files_ |= fs::exists(output, error) || fs::exists(system::Resolved(output), error);
      }
    }
  }

  bool has_old_files() const { return has_old_files_; }

  /// Returns the first writer of the path, or null.
  const Writer* Of(const fs::path& path) const {
    if (path.empty()) return nullptr;
    const auto found = writers_.find(PlaceOf(path, links_));
    return found != writers_.end() ? &found->second : nullptr;
  }

 private:
  HardLinks links_;
  std::map<Place, Writer> writers_;
  bool has_old_files_ = false;
};

void RefuseSharedOutputs(std::span<const Job> jobs) {
  const Writers writers(jobs, HardLinks::kAreApart);
  for (const Job& job : jobs) {
    for (const fs::path& output : job.outputs) {
      const Writers::Writer* first = writers.Of(output);
      if (first == nullptr || first->output == &output) continue;
      if (first->job == &job) {
        RefuseUsage("the outputs {} and {} are one file", first->output->string(), output.string());
      }
      RefuseUsage(
          "{} and {} would both be written to {}: give -o a folder, or a name with #### for the "
          "frame's number",
          first->job->name, job.name, output.string());
    }
  }
}

/// Lists the file and its external data files. That needs a parse, so the external files are left
/// out when no output would replace anything.
std::vector<fs::path> WithExternalData(const fs::path& file, const Writers& writers) {
  std::vector<fs::path> files;
  std::istringstream list(writers.has_old_files() ? GetBytes(rmlListExternalFiles, file.c_str())
                                                  : "");
  for (std::string path; std::getline(list, path, '\0');) files.push_back(system::FromUtf8(path));
  files.push_back(file);
  return files;
}

}  // namespace

bool IsSameFile(const fs::path& a, const fs::path& b) {
  return PlaceOf(a, HardLinks::kAreOneFile) == PlaceOf(b, HardLinks::kAreOneFile);
}

void RefuseOverwrites(std::span<const Job> jobs, const fs::path& model, bool in_place) {
  RefuseSharedOutputs(jobs);
  const Writers writers(jobs, in_place ? HardLinks::kAreApart : HardLinks::kAreOneFile);
  for (const fs::path& file : WithExternalData(model, writers)) {
    if (const Writers::Writer* writer = writers.Of(file)) {
      RefuseUsage("{} would replace {}, which the model is read from", writer->output->string(),
                  file.string());
    }
  }
  for (const Job& job : jobs) {
    for (const fs::path& input : job.inputs) {
      const bool is_message = ExtensionOf(input) == ".pb";
      for (const fs::path& file :
           is_message ? WithExternalData(input, writers) : std::vector{input}) {
        const Writers::Writer* writer = writers.Of(file);
        if (writer == nullptr || (writer->job == &job && in_place)) continue;
        if (writer->job != &job) {
          RefuseUsage("{} is an input, and the output of {}", file.string(), writer->job->name);
        }
        RefuseUsage(
            "{} is an input, and the output {} would replace it: give another -o, or --in-place",
            file.string(), writer->output->string());
      }
    }
  }
}

}  // namespace radeonml::cli
