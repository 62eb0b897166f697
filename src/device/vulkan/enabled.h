#pragma once

#include "device/vulkan/offer.h"

namespace radeonml::device::vulkan {

/// Takes out of an offer all that a device created with `creation` did not enable.
void KeepEnabled(const VkDeviceCreateInfo& creation, Offer& offer);

}  // namespace radeonml::device::vulkan
