#include "base/system/cgroups.h"

#include <algorithm>
#include <fstream>
#include <locale>
#include <string>

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

/// The number at that position in a file. It is 0 for "max", for -1, or if there is no such file.
uint64_t NumberIn(const fs::path& file, int position = 0) {
  std::ifstream stream(file);
  stream.imbue(std::locale::classic());
  int64_t number = 0;
  for (int i = 0; i <= position; ++i) stream >> number;
  return stream ? std::max<int64_t>(number, 0) : 0;
}

template <typename T>
void Lower(std::optional<T>& limit, T other) {
  if (other > 0) limit = std::min(limit.value_or(other), other);
}

void AddLimitsIn(const fs::path& folder, CgroupLimits& limits) {
  const auto add_quota = [&](uint64_t quota, uint64_t period) {
    if (period != 0) Lower(limits.cores, static_cast<double>(quota) / static_cast<double>(period));
  };
  add_quota(NumberIn(folder / "cpu.max"), NumberIn(folder / "cpu.max", 1));
  add_quota(NumberIn(folder / "cpu.cfs_quota_us"), NumberIn(folder / "cpu.cfs_period_us"));
  Lower(limits.memory_bytes, NumberIn(folder / "memory.max"));
  Lower(limits.memory_bytes, NumberIn(folder / "memory.limit_in_bytes"));
}

}  // namespace

CgroupLimits ReadCgroupLimits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is "number:controllers:path". Version 2 names no controller.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && controllers != "memory" &&
        controllers.find("cpu") == std::string::npos)
      continue;
    // A container sees its own group at the top, and none of the folders below.
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    AddLimitsIn(folder, limits);
    for (const fs::path& part : fs::path(path).relative_path()) AddLimitsIn(folder /= part, limits);
  }
  return limits;
}

}  // namespace radeonml::system
