#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "RadeonML_ext.h"
#include "oidn/abi.h"

namespace radeonml::oidn {

/// The CPU type stands for any of our devices that is given host pointers.
struct PhysicalDevice {
  DeviceType type = DeviceType::kCpu;
  std::string selector;  ///< Empty for the best device.
  int ordinal = 0;       ///< CUDA's.
  std::string name;
  std::optional<std::array<uint8_t, RML_UUID_SIZE>> uuid;
  std::optional<std::array<uint8_t, RML_LUID_SIZE>> luid;
};

/// The best device, and then each usable GPU. They are listed once, since that loads the drivers.
const std::vector<PhysicalDevice>& PhysicalDevices();
const PhysicalDevice& PhysicalDeviceAt(int id);
/// Null if there is none. A negative `ordinal` takes any.
const PhysicalDevice* FindCudaDevice(int ordinal);
/// Obeys OIDN_DEFAULT_DEVICE. Throws for a type that is absent.
PhysicalDevice PhysicalDeviceOfType(DeviceType type);

/// That of an environment variable.
std::optional<int> NumberIn(const char* variable);

}  // namespace radeonml::oidn
