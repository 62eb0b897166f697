// The calls for physical and logical devices.

#include <algorithm>
#include <cstring>

#include "oidn/guard.h"

namespace radeonml::oidn {
namespace {

[[noreturn]] void Lacks(std::string_view name) {
  Fail(Code::kInvalidArgument, "the physical device has no parameter {:?} of that type", name);
}

template <typename Id>
Device* NewDeviceBy(Id PhysicalDevice::* member, const void* wanted, const char* kind) {
  return Guard([&] {
    NotNull(wanted, kind);
    const auto found = std::ranges::find_if(PhysicalDevices(), [&](const PhysicalDevice& device) {
      const Id& id = device.*member;
      return id && std::memcmp(id->data(), wanted, id->size()) == 0;
    });
    if (found == PhysicalDevices().end())
      Fail(Code::kInvalidArgument, "no device has that {}", kind);
    return new Device(*found);
  });
}

}  // namespace

int oidnGetNumPhysicalDevices() {
  return Guard([] { return static_cast<int>(PhysicalDevices().size()); });
}

bool oidnGetPhysicalDeviceBool(int id, const char* name) {
  return oidnGetPhysicalDeviceInt(id, name) != 0;
}

int oidnGetPhysicalDeviceInt(int id, const char* name) {
  return Guard([&]() -> int {
    const PhysicalDevice& device = PhysicalDeviceAt(id);
    const std::string_view wanted = NameOf(name);
    if (wanted == "type") return static_cast<int>(device.type);
    if (wanted == "uuidSupported") return device.uuid ? 1 : 0;
    if (wanted == "luidSupported") return device.luid ? 1 : 0;
    if (wanted == "nodeMask" && device.luid) return 1;
    if (wanted == "pciAddressSupported") return 0;
    Lacks(wanted);
  });
}

const char* oidnGetPhysicalDeviceString(int id, const char* name) {
  return Guard([&] {
    const PhysicalDevice& device = PhysicalDeviceAt(id);
    if (NameOf(name) != "name") Lacks(name);
    return device.name.c_str();
  });
}

const void* oidnGetPhysicalDeviceData(int id, const char* name, size_t* bytes) {
  return Guard([&]() -> const void* {
    const PhysicalDevice& device = PhysicalDeviceAt(id);
    const auto give = [&](const auto& data) -> const void* {
      if (!data) Lacks(name);
      if (bytes != nullptr) *bytes = data->size();
      return data->data();
    };
    if (NameOf(name) == "luid") return give(device.luid);
    if (NameOf(name) != "uuid") Lacks(name);
    return give(device.uuid);
  });
}

bool oidnIsCPUDeviceSupported() { return true; }

bool oidnIsCUDADeviceSupported(int ordinal) {
  return Guard([&] { return FindCudaDevice(ordinal) != nullptr; });
}

Device* oidnNewDevice(DeviceType type) {
  return Guard([&] { return new Device(PhysicalDeviceOfType(type)); });
}

Device* oidnNewDeviceByID(int id) {
  return Guard([&] { return new Device(PhysicalDeviceAt(id)); });
}

Device* oidnNewDeviceByUUID(const void* uuid) {
  return NewDeviceBy(&PhysicalDevice::uuid, uuid, "UUID");
}

Device* oidnNewDeviceByLUID(const void* luid) {
  return NewDeviceBy(&PhysicalDevice::luid, luid, "LUID");
}

Device* oidnNewCUDADevice(const int* ordinals, void* const* streams, int count) {
  return Guard([&] {
    if (count != 1) Fail(Code::kInvalidArgument, "a CUDA device takes one stream, not {}", count);
    const int ordinal = *NotNull(ordinals, "list of cards");
    void* stream = *NotNull(streams, "list of streams");
    if (FindCudaDevice(ordinal) == nullptr) {
      Fail(Code::kUnsupportedHardware,
           "RadeonML cannot use that card through CUDA; `rml devices` says why");
    }
    return new Device({.type = DeviceType::kCuda, .ordinal = ordinal}, stream);
  });
}

void oidnRetainDevice(Device* device) { RetainHandle(device); }
void oidnReleaseDevice(Device* device) { ReleaseHandle(device); }

void oidnSetDeviceBool(Device* device, const char* name, bool value) {
  oidnSetDeviceInt(device, name, value ? 1 : 0);
}

void oidnSetDeviceInt(Device* device, const char* name, int value) {
  Guard(device, [&] { device->Set(NameOf(name), value); });
}

bool oidnGetDeviceBool(Device* device, const char* name) {
  return oidnGetDeviceInt(device, name) != 0;
}

int oidnGetDeviceInt(Device* device, const char* name) {
  return Guard(device, [&] { return device->Get(NameOf(name)); });
}

void oidnSetDeviceErrorFunction(Device* device, ErrorFunction function, void* user) {
  Guard(device, [&] { device->SetErrorFunction(function, user); });
}

Code oidnGetDeviceError(Device* device, const char** message) {
  return device != nullptr ? device->TakeError(message) : ErrorSlot::OfThisThread().Take(message);
}

void oidnCommitDevice(Device* device) {
  Guard(device, [&] { device->Commit(); });
}

void oidnSyncDevice(Device* device) {
  Guard(device, [&] { device->engine().Wait(); });
}

}  // namespace radeonml::oidn
