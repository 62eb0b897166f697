// Environments in which a driver's libraries may be found when they are not by default.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "gpu_check/caller.h"

namespace radeonml::gpu_check {

/// One for each NVRTC in a toolkit or among `python`'s packages.
std::vector<Variables> CudaRemedies(const std::string& python, const Caller& caller);

/// The path of a program of CUDA's, on PATH or in a toolkit. Empty if there is none.
std::string FindCudaProgram(const std::string& name);

/// For NVIDIA's driver in a container, which often lacks its manifests and the libEGL that it
/// opens. `spares` is the archive's folder of these.
std::vector<Variables> VulkanRemedies(const std::filesystem::path& spares);

/// Has the loader look in `folder` before any other.
Variables LibrariesFirstFrom(const std::filesystem::path& folder);

}  // namespace radeonml::gpu_check
