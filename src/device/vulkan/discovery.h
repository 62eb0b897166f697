// Creates instances and devices of our own. All other files of this folder only use them.
#pragma once

#include <vector>

#include "device/candidate.h"

namespace radeonml::device::vulkan {

/// Every Vulkan device of the machine, usable or not. Throws if there is none.
std::vector<Candidate> Discover();

}  // namespace radeonml::device::vulkan
