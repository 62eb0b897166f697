#include "device/registry.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "device/cpu/cpu_device.h"
#include "device/cuda/discovery.h"
#include "device/host.h"
#include "device/vulkan/discovery.h"

namespace radeonml::device {
namespace {

struct Selector {
  std::optional<Backend> backend;
  std::optional<int> index;

  bool Admits(Backend other) const { return backend ? other == *backend : other != Backend::kHost; }
  bool Admits(const Info& info) const {
    return Admits(info.backend) && (!index || info.index == *index);
  }
};

std::optional<int> ParseIndex(std::string_view text) {
  int index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc() || end != text.data() + text.size() || text[0] == '-') return {};
  return index;
}

Selector Parse(std::string_view text) {
  if (text == "auto") return {};
  if (text == Name(Backend::kHost)) return {Backend::kHost};
  if (text == Name(Backend::kCpu)) return {Backend::kCpu};
  const size_t colon = text.find(':');
  for (const Backend backend : {Backend::kVulkan, Backend::kCuda}) {
    if (text.substr(0, colon) != Name(backend)) continue;
    if (colon == std::string_view::npos) return {backend};
    if (const auto index = ParseIndex(text.substr(colon + 1))) return {backend, index};
  }
  Fail(Status::kBadParameter, "{:?} names no device: use auto, vulkan[:N], cuda[:N], cpu or host",
       text);
}

std::vector<Candidate> Discover(Backend backend) {
  switch (backend) {
    case Backend::kVulkan: return vulkan::Discover();
    case Backend::kCuda: return cuda::Discover();
    case Backend::kCpu: return {cpu::Discover()};
    case Backend::kHost: break;
  }
  return {HostCandidate()};
}

struct Survey {
  Inventory inventory;
  std::vector<Candidate> candidates;  ///< In the inventory's order.
};

/// Loading a driver takes time, so with `only` the other back ends are not loaded.
Survey TakeSurvey(std::optional<Backend> only) {
  Survey survey;
  for (const Backend backend : {Backend::kVulkan, Backend::kCuda, Backend::kCpu, Backend::kHost}) {
    if (only && backend != *only) continue;
    try {
      for (Candidate& candidate : Discover(backend)) {
        survey.inventory.devices.push_back(candidate.info);
        survey.candidates.push_back(std::move(candidate));
      }
    } catch (const Error& error) {
      survey.inventory.unavailable.push_back(
          {backend, error.what(), error.status() == Status::kOutOfMemory});
    }
  }
  return survey;
}

bool IsBetter(const Info& a, const Info& b) {
  return a.kind != b.kind ? a.kind < b.kind : a.memory_bytes > b.memory_bytes;
}

/// Whether `cuda` reaches the same card as `other`, which is of another back end.
bool Supersedes(const Info& cuda, const Info& other) {
  return cuda.backend == Backend::kCuda && other.backend != Backend::kCuda &&
         cuda.uuid == other.uuid && cuda.uuid != Info().uuid;
}

std::vector<std::string> ReasonsForNone(const Inventory& inventory, const Selector& selector) {
  std::vector<std::string> reasons;
  for (const Info& info : inventory.devices) {
    if (!selector.Admits(info.backend)) continue;
    reasons.push_back(fmt::format("{} is {}{}{}", SelectorOf(info), info.name,
                                  info.unusable.empty() ? "" : ": ", info.unusable));
  }
  for (const UnavailableBackend& missing : inventory.unavailable) {
    if (!selector.Admits(missing.backend)) continue;
    reasons.push_back(fmt::format("{}: {}", Name(missing.backend), missing.reason));
  }
  return reasons;
}

}  // namespace

Inventory ListDevices() { return TakeSurvey(std::nullopt).inventory; }

std::string_view Name(Backend backend) {
  switch (backend) {
    case Backend::kVulkan: return "vulkan";
    case Backend::kCuda: return "cuda";
    case Backend::kCpu: return "cpu";
    case Backend::kHost: break;
  }
  return "host";
}

std::string_view Name(Kind kind) {
  switch (kind) {
    case Kind::kDiscrete: return "discrete";
    case Kind::kIntegrated: return "integrated";
    case Kind::kVirtual: return "virtual";
    case Kind::kCpu: return "cpu";
    case Kind::kSoftware: break;
  }
  return "software";
}

std::string SelectorOf(const Info& info) {
  if (info.backend == Backend::kHost || info.backend == Backend::kCpu)
    return std::string(Name(info.backend));
  return fmt::format("{}:{}", Name(info.backend), info.index);
}

size_t Choose(const Inventory& inventory, std::string_view selector) {
  const Selector wanted = Parse(selector);
  const auto will_do = [&](const Info& info) {
    return wanted.Admits(info) && info.unusable.empty();
  };
  std::optional<size_t> best;
  for (size_t i = 0; i < inventory.devices.size(); ++i) {
    const Info& info = inventory.devices[i];
    const auto supersedes = [&](const Info& other) {
      return will_do(other) && Supersedes(other, info);
    };
    if (!will_do(info) || std::ranges::any_of(inventory.devices, supersedes)) continue;
    if (!best || IsBetter(info, inventory.devices[*best])) best = i;
  }
  if (!best) {
    const bool is_out_of_memory =
        std::ranges::any_of(inventory.unavailable, &UnavailableBackend::is_out_of_memory);
    Fail(is_out_of_memory ? Status::kOutOfMemory : Status::kDeviceNotFound,
         "no usable device matches \"{}\"\n  {}", selector,
         fmt::join(ReasonsForNone(inventory, wanted), "\n  "));
  }
  return *best;
}

std::string SelectorOfUuid(Inventory inventory, const std::array<uint8_t, 16>& uuid) {
  std::erase_if(inventory.devices, [&](const Info& info) {
    return info.uuid != uuid || uuid == Info().uuid || !info.unusable.empty();
  });
  return inventory.devices.empty() ? "auto"
                                   : SelectorOf(inventory.devices[Choose(inventory, "auto")]);
}

std::shared_ptr<Device> OpenDevice(std::string_view selector, const OpenOptions& options) {
  const std::optional<Backend> backend = Parse(selector).backend;
  Survey survey = TakeSurvey(backend);
  for (Info& info : survey.inventory.devices) {
    if (!options.has_schedule || info.kind != Kind::kCpu) continue;
    info.kind = Kind::kSoftware;  // And the least of those.
    info.memory_bytes = 0;
  }
  while (true) {
    const size_t chosen = Choose(survey.inventory, selector);
    Info& info = survey.inventory.devices[chosen];
    try {
      return survey.candidates[chosen].open(options);
    } catch (const Error& error) {
      if (backend || info.backend == Backend::kCpu) throw;
      Warn(fmt::format("{} ({}) cannot be opened, so the next best device is taken: {}", info.name,
                       SelectorOf(info), error.what()));
      info.unusable = error.what();
    }
  }
}

}  // namespace radeonml::device
