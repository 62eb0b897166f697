// Finding and opening devices.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace radeonml::device {

struct UnavailableBackend {
  Backend backend;
  std::string reason;
  bool is_out_of_memory = false;
};

struct Inventory {
  /// In the order of their back ends and indices. The host, which has memory but runs no kernels,
  /// is last.
  std::vector<Info> devices;
  std::vector<UnavailableBackend> unavailable;
};

struct OpenOptions {
  /// Lets kernels give their statistics, which a driver may keep at some cost.
  bool keeps_statistics = false;
  /// For the CPU device. With 0, it takes as many as the process may use.
  int most_threads = 0;
  /// Whether the caller forces a GPU's schedule. "auto" then takes even a software device over the
  /// CPU.
  bool has_schedule = false;
};

/// A device that a back end has found, and the means to open it.
struct Candidate {
  Info info;
  std::function<std::shared_ptr<Device>(const OpenOptions&)> open;
};

Inventory ListDevices();

std::string_view Name(Backend backend);
std::string_view Name(Kind kind);
/// The selector that opens this device: "vulkan:0", "cpu", "host".
std::string SelectorOf(const Info& info);

/// Opens "auto", "vulkan[:N]", "cuda[:N]", "cpu" or "host". Without an index it takes the best
/// usable device: a GPU, or else the CPU, never the host, and CUDA for a card that both back ends
/// can use. "auto" passes over a GPU whose driver fails to open it, with a warning. Throws
/// `kBadParameter` for a selector of another form, and `kDeviceNotFound` with the reason.
std::shared_ptr<Device> OpenDevice(std::string_view selector, const OpenOptions& options = {});

/// The position in `inventory.devices` of the device that `OpenDevice` takes. Throws as it does.
size_t Choose(const Inventory& inventory, std::string_view selector);
/// The selector of the best back end for the card with this UUID, or "auto" if none is usable.
std::string SelectorOfUuid(Inventory inventory, const std::array<uint8_t, 16>& uuid);

}  // namespace radeonml::device
