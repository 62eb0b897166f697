// From what a caller asks for to a device.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "device/registry.h"

namespace radeonml::session {

/// As `device::OpenDevice`, but the environment variable RML_DEVICE stands in for "auto".
std::shared_ptr<device::Device> OpenChosenDevice(std::string_view selector,
                                                 const device::OpenOptions& options = {});

/// The selector for AMD's `device_idx`: 0 is "auto", and the listed devices but the host count
/// from 1.
std::string SelectorOfIndex(uint32_t device_idx);
/// "auto" unless a usable device has this UUID, or if RML_DEVICE names one.
std::string SelectorOfCard(const std::array<uint8_t, 16>& uuid);
/// What an application knows a card by. Either may be empty.
struct CardId {
  std::span<const uint8_t> uuid;
  std::span<const uint8_t> luid;
};
/// For the best device on that card that `selector` admits. Throws if there is none.
std::string SelectorOfCard(const CardId& card, std::string_view selector);
/// The inverse of `SelectorOfIndex`, for a position in an inventory; 0 for the host.
uint32_t IndexOfDevice(const device::Inventory& inventory, size_t position);

}  // namespace radeonml::session
