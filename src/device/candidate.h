#pragma once

#include <functional>
#include <memory>

#include "device/device.h"
#include "device/registry.h"

namespace radeonml::device {

/// A device that a back end has found, and the means to open it.
struct Candidate {
  Info info;
  std::function<std::shared_ptr<Device>(const OpenOptions&)> open;
};

}  // namespace radeonml::device
