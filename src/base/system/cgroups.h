// The limits that a container or a farm's scheduler puts on a Linux process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace radeonml::system {

struct CgroupLimits {
  std::optional<double> cores;
  std::optional<uint64_t> memory_bytes;
};

/// The lowest of the process's groups and those above them, in either version. `root` is "/".
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root);

}  // namespace radeonml::system
