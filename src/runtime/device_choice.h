// From what a caller asks for to a device.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "device/registry.h"

namespace radeonml::runtime {

/// As `device::OpenDevice`, but the environment variable RML_DEVICE stands in for "auto".
std::shared_ptr<device::Device> OpenChosenDevice(std::string_view selector);

/// The selector for AMD's `device_idx`: 0 is "auto", and the listed devices but the host count
/// from 1.
std::string SelectorOfIndex(uint32_t device_idx);
/// The inverse, for a position in an inventory; 0 for the host.
uint32_t IndexOfDevice(const device::Inventory& inventory, size_t position);

}  // namespace radeonml::runtime
