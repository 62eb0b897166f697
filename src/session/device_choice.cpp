#include "session/device_choice.h"

#include <fmt/ranges.h>

#include <string>

#include "base/error.h"
#include "base/system/system.h"

namespace radeonml::session {
namespace {

std::string UsersChoice() { return system::Variable("RML_DEVICE"); }

}  // namespace

std::shared_ptr<device::Device> OpenChosenDevice(std::string_view selector,
                                                 const device::OpenOptions& options) {
  const std::string chosen = UsersChoice();
  if (selector != "auto" || chosen.empty()) return device::OpenDevice(selector, options);
  try {
    return device::OpenDevice(chosen, options);
  } catch (const Error& error) {
    Fail(error.status(), "RML_DEVICE={}: {}", chosen, error.what());
  }
}

std::string SelectorOfIndex(uint32_t device_idx) {
  if (device_idx == 0) return "auto";
  const device::Inventory inventory = device::ListDevices();
  const size_t count = inventory.devices.size() - 1;  // The host is last.
  if (device_idx > count) {
    Fail(Status::kBadParameter, "device_idx is {}, but the number of devices is {}", device_idx,
         count);
  }
  return device::SelectorOf(inventory.devices[device_idx - 1]);
}

std::string SelectorOfCard(const std::array<uint8_t, 16>& uuid) {
  return UsersChoice().empty() ? device::SelectorOfUuid(device::ListDevices(), uuid) : "auto";
}

std::string SelectorOfCard(const CardId& card, std::string_view selector) {
  const auto fits = [](std::span<const uint8_t> wanted, std::span<const uint8_t> id) {
    return wanted.empty() || std::ranges::equal(wanted, id);
  };
  device::Inventory inventory = device::ListDevices();
  std::erase_if(inventory.devices, [&](const device::Info& info) {
    const bool lacks_luid = !card.luid.empty() && info.luid == device::Info().luid;
    return !fits(card.uuid, info.uuid) || !fits(card.luid, info.luid) || lacks_luid ||
           info.backend == device::Backend::kHost;
  });
  if (inventory.devices.empty()) {
    std::vector<std::string> ids;
    if (!card.uuid.empty()) ids.push_back(fmt::format("the UUID {:02x}", fmt::join(card.uuid, "")));
    if (!card.luid.empty()) ids.push_back(fmt::format("the LUID {:02x}", fmt::join(card.luid, "")));
    Fail(Status::kDeviceNotFound, "no device has {}", fmt::join(ids, " and "));
  }
  return device::SelectorOf(inventory.devices[device::Choose(inventory, selector)]);
}

uint32_t IndexOfDevice(const device::Inventory& inventory, size_t position) {
  return inventory.devices[position].backend == device::Backend::kHost ? 0 : position + 1;
}

}  // namespace radeonml::session
