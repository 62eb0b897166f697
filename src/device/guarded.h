#pragma once

#include <memory>

#include "device/device.h"

namespace radeonml::device {

/// The same device, with guard bytes round each buffer. A stray read gets NaN or -1, and a stray
/// write makes the run throw. It is for tests, and slow.
std::shared_ptr<Device> Guarded(std::shared_ptr<Device> device);

}  // namespace radeonml::device
