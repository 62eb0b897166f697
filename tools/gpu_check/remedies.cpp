#include "gpu_check/remedies.h"

#include <fmt/ranges.h>
#include <glob.h>

#include <cstdlib>
#include <set>
#include <sstream>
#include <string_view>

namespace radeonml::gpu_check {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// Where container runtimes mount the host's driver.
constexpr std::string_view kMountedDriver = "/usr/local/nvidia";

Texts Glob(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_BRACE, nullptr, &found);
  Texts paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Texts InMountedDriver(std::string_view pattern) {
  return Glob(fmt::format("{}/{}", kMountedDriver, pattern));
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// An empty entry would mean the current folder.
std::string SearchPath(Texts entries) {
  std::erase(entries, "");
  return fmt::to_string(fmt::join(entries, ":"));
}

std::string LibraryPathWith(const std::string& folder) {
  return SearchPath(
      {Variable("LD_LIBRARY_PATH"), SearchPath(InMountedDriver("{lib64,lib}")), folder});
}

/// The patterns for `folder` in each place where a CUDA toolkit may be.
Texts InToolkits(const std::string& folder) {
  Texts patterns;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (!Variable(name).empty()) patterns.push_back(fmt::format("{}/{}", Variable(name), folder));
  }
  patterns.push_back("{/usr/local,/opt}/cuda*/" + folder);
  return patterns;
}

Texts NvrtcFolderPatterns(const std::string& python, const Caller& caller) {
  Texts patterns = InToolkits("{lib64,lib}");
  const Reply reply =
      caller.Call({{python, "-c", "import json, sys; print(json.dumps({'path': sys.path}))"}});
  if (reply.status != kPassed) return patterns;
  for (const std::string& folder : reply.json.value("path", Texts())) {
    if (!folder.empty()) patterns.push_back(folder + "/nvidia/*/lib");
  }
  return patterns;
}

}  // namespace

std::vector<Variables> CudaRemedies(const std::string& python, const Caller& caller) {
  std::vector<Variables> remedies;
  std::set<fs::path> seen;
  for (const std::string& pattern : NvrtcFolderPatterns(python, caller)) {
    for (const std::string& library : Glob(pattern + "/libnvrtc.so.1[23]")) {
      // The whole folder, because NVRTC opens its library of built-in functions by name.
      const fs::path folder = fs::canonical(fs::path(library).parent_path());
      if (!seen.insert(folder).second) continue;
      remedies.push_back({{"LD_LIBRARY_PATH", LibraryPathWith(folder)}});
    }
  }
  return remedies;
}

std::string FindCudaProgram(const std::string& name) {
  Texts patterns;
  std::istringstream folders(Variable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) patterns.push_back(folder);
  for (const std::string& pattern : InToolkits("bin")) patterns.push_back(pattern);
  patterns.emplace_back("/opt/nvidia/nsight-compute/*");
  for (const std::string& pattern : patterns) {
    const Texts found = Glob(fmt::format("{}/{}", pattern, name));
    if (!found.empty()) return found.back();
  }
  return "";
}

std::vector<Variables> VulkanRemedies(const fs::path& spares) {
  Texts drivers = InMountedDriver("{,share/,etc/}vulkan/icd.d/*.json");
  // The second needs none of X11's libraries.
  drivers.insert(drivers.end(), {spares / "vulkan_glx.json", spares / "vulkan_egl.json"});
  Texts vendors = InMountedDriver("{,share/}glvnd/egl_vendor.d/*.json");
  vendors.push_back(spares / "egl_vendor.json");

  std::vector<Variables> remedies;
  for (const std::string& driver : drivers) {
    remedies.push_back({{"LD_LIBRARY_PATH", LibraryPathWith(spares)},
                        {"VK_DRIVER_FILES", driver},
                        {"__EGL_VENDOR_LIBRARY_FILENAMES", vendors.front()}});
  }
  return remedies;
}

Variables LibrariesFirstFrom(const fs::path& folder) {
  return {{"LD_LIBRARY_PATH", SearchPath({fs::absolute(folder), Variable("LD_LIBRARY_PATH")})}};
}

}  // namespace radeonml::gpu_check
