// Launches as the commands of a command buffer, ours or the application's.
#pragma once

#include <cstddef>
#include <span>

#include "device/vulkan/batches.h"
#include "device/vulkan/services.h"

namespace radeonml::device::vulkan {

/// `constants` are what `PlaceArguments` has made of the launch's arguments.
void RecordDispatch(const Services& services, VkCommandBuffer commands, const Dispatch& dispatch,
                    const Launch& launch, std::span<const std::byte> constants);

}  // namespace radeonml::device::vulkan
