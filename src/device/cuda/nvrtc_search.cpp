#include "device/cuda/nvrtc_search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <sstream>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/parallel.h"
#include "base/system/system.h"
#include "device/cuda/api.h"
#include "device/shared_library.h"

namespace radeonml::device::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestNvrtc = 12;
constexpr int kNewestNvrtc = 13;

struct Choice {
  std::mutex mutex;
  std::optional<std::string> list;
};

Choice& TheChoice() {
  static Choice choice;
  return choice;
}

/// The last is empty, which stands for the system's own search.
std::vector<fs::path> SearchPath() {
  const std::scoped_lock lock(TheChoice().mutex);
  std::istringstream list(TheChoice().list.value_or(system::Variable("RML_NVRTC_PATH")));
  std::vector<fs::path> places;
  for (std::string entry; std::getline(list, entry, system::PathListSeparator());) {
    if (!entry.empty()) places.push_back(system::FromUtf8(entry));
  }
  places.emplace_back();
  return places;
}

void CompileEmptyProgram(const Nvrtc& nvrtc) {
  // Left to itself, NVRTC lifts the stack limit of the whole process, and from 12.9 it caches.
  std::vector<const char*> options = {"--gpu-architecture=sm_80", "--modify-stack-limit=false"};
  if (nvrtc.version >= 12090) options.push_back("--no-cache");
  nvrtcProgram program = nullptr;
  nvrtc.Check(nvrtc.CreateProgram(&program, "", "probe", 0, nullptr, nullptr), "create a program");
  const nvrtcResult result =
      nvrtc.CompileProgram(program, static_cast<int>(options.size()), options.data());
  nvrtc.DestroyProgram(&program);
  nvrtc.Check(result, "compile a kernel");
}

/// NVRTC opens its built-ins by name when it first compiles, and some builds do not look beside
/// themselves. That name finds a library that is already loaded, so we load it first.
void LoadBuiltins(const Nvrtc& nvrtc, const fs::path& folder) {
  const std::string file =
      system::NvrtcBuiltinsFile(nvrtc.version / 1000, nvrtc.version % 1000 / 10);
  std::string reason;
  if (system::OpenLibrary(folder / file, reason) != nullptr) return;
  // NVRTC may still find them elsewhere.
  try {
    AsyncOnLargeStack([&] { CompileEmptyProgram(nvrtc); }).get();
  } catch (const Error& error) {
    if (error.status() != Status::kDeviceNotFound) throw;
    Fail(Status::kDeviceNotFound, "NVRTC {} lacks its built-ins ({})", VersionText(nvrtc.version),
         reason);
  }
}

Nvrtc Open(const fs::path& file, std::string_view what) {
  const SharedLibrary library(file, what);
  const Nvrtc nvrtc = Nvrtc::Bind(library);
  LoadBuiltins(nvrtc, library.Folder());
  return nvrtc;
}

/// A file may have any name, so only NVRTC itself can tell its version.
Nvrtc OpenNamedFile(const fs::path& file, int newest_major) {
  const Nvrtc nvrtc = Open(system::Absolute(file), "NVRTC");
  if (nvrtc.version / 1000 < kOldestNvrtc || nvrtc.version / 1000 > newest_major) {
    Fail(Status::kDeviceNotFound, "{} is NVRTC {}", system::ToUtf8(file),
         VersionText(nvrtc.version));
  }
  return nvrtc;
}

}  // namespace

void SetNvrtcPath(std::optional<std::string> list) {
  const std::scoped_lock lock(TheChoice().mutex);
  TheChoice().list = std::move(list);
}

Nvrtc FindNvrtc(const fs::path& folder, int driver_version) {
  // A driver loads the cubins of any NVRTC of its own major version, or of an earlier one.
  const int newest = std::min(driver_version / 1000, kNewestNvrtc);
  std::vector<std::string> reasons;
  const auto attempt = [&](const auto& open) -> std::optional<Nvrtc> {
    try {
      return open();
    } catch (const Error& error) {
      // The system's search gives back a library of that name which an earlier place has loaded.
      const std::string reason = error.what();
      if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
      return std::nullopt;
    }
  };
  for (const fs::path& place : folder.empty() ? SearchPath() : std::vector<fs::path>{folder}) {
    if (std::error_code ignored; fs::is_regular_file(place, ignored)) {
      if (const auto nvrtc = attempt([&] { return OpenNamedFile(place, newest); })) return *nvrtc;
      continue;
    }
    for (int major = newest; major >= kOldestNvrtc; --major) {
      const std::string what = fmt::format("NVRTC {}", major);
      const fs::path file = place / system::NvrtcFile(major);
      if (const auto nvrtc = attempt([&] { return Open(file, what); })) return *nvrtc;
    }
  }
  if (newest < kNewestNvrtc) {
    reasons.push_back(fmt::format("a later one needs a later driver than this, of CUDA {}",
                                  VersionText(driver_version)));
  }
  Fail(Status::kDeviceNotFound, "{}", fmt::join(reasons, "; "));
}

}  // namespace radeonml::device::cuda
