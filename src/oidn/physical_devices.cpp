#include "oidn/physical_devices.h"

#include <algorithm>
#include <charconv>
#include <string_view>
#include <utility>

#include "base/system/system.h"
#include "cli/handles.h"
#include "oidn/error.h"

namespace radeonml::oidn {
namespace {

std::optional<int> Parsed(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

std::vector<PhysicalDevice> Listed() {
  constexpr std::string_view kCuda = "cuda:";
  std::vector<PhysicalDevice> devices = {{.name = "RadeonML on the best device"}};
  const auto list = cli::DeviceListHandle::From(rmlListDevices);
  for (size_t i = 0; i < cli::Get<size_t>(rmlGetNumDevices, list); ++i) {
    const auto info = cli::Get<rml_device_info>(rmlGetDeviceInfo, list, i);
    PhysicalDevice device{.selector = info.selector,
                          .name = fmt::format("RadeonML on {} ({})", info.name, info.selector),
                          .uuid = std::to_array(info.uuid)};
    if (const auto luid = std::to_array(info.luid); luid != decltype(luid){}) device.luid = luid;
    const bool is_cuda = device.selector.starts_with(kCuda);
    if (*info.unavailable != 0) continue;
    if (is_cuda ? NumberIn("OIDN_DEVICE_CUDA") == 0 : info.kind == RML_DEVICE_KIND_SOFTWARE)
      continue;
    if (is_cuda) {
      device.type = DeviceType::kCuda;
      device.ordinal = Parsed(device.selector.substr(kCuda.size())).value_or(0);
    }
    devices.push_back(std::move(device));
  }
  return devices;
}

}  // namespace

const std::vector<PhysicalDevice>& PhysicalDevices() {
  static const std::vector<PhysicalDevice> kDevices = Listed();
  return kDevices;
}

const PhysicalDevice& PhysicalDeviceAt(int id) {
  if (id < 0 || id >= std::ssize(PhysicalDevices()))
    Fail(Code::kInvalidArgument, "there is no physical device {}", id);
  return PhysicalDevices()[id];
}

const PhysicalDevice* FindCudaDevice(int ordinal) {
  const auto found = std::ranges::find_if(PhysicalDevices(), [&](const PhysicalDevice& device) {
    return device.type == DeviceType::kCuda && (ordinal < 0 || device.ordinal == ordinal);
  });
  return found != PhysicalDevices().end() ? &*found : nullptr;
}

PhysicalDevice PhysicalDeviceOfType(DeviceType type) {
  if (type == DeviceType::kDefault) {
    const std::string wish = system::Variable("OIDN_DEFAULT_DEVICE");
    if (const std::optional<int> id = Parsed(wish)) return PhysicalDeviceAt(*id);
    type = wish == "cuda" ? DeviceType::kCuda : DeviceType::kCpu;
  }
  if (type == DeviceType::kCpu) return {};
  if (type < DeviceType::kDefault || type > DeviceType::kMetal)
    Fail(Code::kInvalidArgument, "{} is no type of device", static_cast<int>(type));
  const PhysicalDevice* card = type == DeviceType::kCuda ? FindCudaDevice(-1) : nullptr;
  if (card == nullptr) {
    Fail(Code::kUnsupportedHardware,
         "RadeonML has no device of that type here; its CPU type runs on the best GPU");
  }
  return *card;
}

std::optional<int> NumberIn(const char* variable) { return Parsed(system::Variable(variable)); }

}  // namespace radeonml::oidn
