#pragma once

#include <filesystem>
#include <vector>

#include "device/candidate.h"

namespace radeonml::device::cuda {

/// Every card that the driver shows, usable or not. Throws if there is none. It creates no context.
/// The driver and NVRTC come from `folder`, or from where the system looks if that is empty.
std::vector<Candidate> Discover(const std::filesystem::path& folder = {});

}  // namespace radeonml::device::cuda
