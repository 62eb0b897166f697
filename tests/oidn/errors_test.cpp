// What the drop-in refuses, and how it says so. Intel's own suite has more: see suite_test.py.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>

#include "oidn/support.h"

namespace radeonml::oidn {
namespace {

Code TakenWithoutDevice() { return oidnGetDeviceError(nullptr, nullptr); }

TEST_CASE("a type of device that we lack is unsupported hardware") {
  for (const DeviceType type :
       {DeviceType::kSycl, DeviceType::kCuda, DeviceType::kHip, DeviceType::kMetal}) {
    if (type == DeviceType::kCuda && oidnIsCUDADeviceSupported(-1)) continue;
    CHECK(oidnNewDevice(type) == nullptr);
    CHECK(TakenWithoutDevice() == Code::kUnsupportedHardware);
  }
  CHECK(oidnNewHIPDevice(nullptr, nullptr, 1) == nullptr);
  CHECK(TakenWithoutDevice() == Code::kUnsupportedHardware);
  CHECK_FALSE(oidnIsHIPDeviceSupported(0));
  CHECK(TakenWithoutDevice() == Code::kNone);
  oidnReleaseFilter(nullptr);
  CHECK(TakenWithoutDevice() == Code::kInvalidArgument);
}

TEST_CASE_FIXTURE(Rig, "sharing that we lack is not offered, and asking for it is an error") {
  CHECK(oidnGetDeviceInt(device, "externalMemoryTypes") == 0);
  CHECK(oidnNewSharedBufferFromFD(device, 1, 0, 16) == nullptr);
  CHECK(Taken() == Code::kInvalidArgument);
  CHECK(oidnNewSharedSemaphoreFromFD(device, 1, 0) == nullptr);
  CHECK(Taken() == Code::kInvalidArgument);
}

TEST_CASE_FIXTURE(Rig, "each thread keeps its first error until it reads it") {
  oidnCommitDevice(device);
  oidnGetFilterInt(filter, "unknown");
  std::thread([&] { CHECK(Taken() == Code::kNone); }).join();
  const char* message = nullptr;
  CHECK(oidnGetDeviceError(device, &message) == Code::kInvalidOperation);
  CHECK(std::string(message) == "the device is committed already");
  CHECK(oidnGetDeviceError(device, &message) == Code::kNone);
  CHECK(message == nullptr);
}

TEST_CASE_FIXTURE(Rig, "the error function may use the device, and may throw") {
  oidnSetDeviceErrorFunction(
      device,
      [](void* user, Code /*code*/, const char* message) {
        CHECK(oidnGetDeviceInt(static_cast<Device*>(user), "version") == 20501);
        throw std::runtime_error(message);
      },
      device);
  CHECK_THROWS_AS(oidnExecuteFilter(filter), std::runtime_error);
  CHECK(Taken() == Code::kInvalidOperation);
}

TEST_CASE_FIXTURE(Rig, "images and flags that do not fit together fail the commit") {
  Floats pixels = Noise(2 * kValues);
  Share("output", pixels.data());
  Share("color", pixels.data(), 4);
  CHECK(Committed() == Code::kInvalidOperation);
  Share("color", pixels.data());
  Share("normal", pixels.data());
  CHECK(Committed() == Code::kInvalidOperation);
  oidnUnsetFilterImage(filter, "color");
  CHECK(Committed() == Code::kInvalidOperation);
  oidnSetFilterBool(filter, "hdr", false);
  CHECK(Committed() == Code::kNone);
}

TEST_CASE_FIXTURE(Rig, "offsets and strides that overflow are refused") {
  float pixel = 0;
  oidnSetSharedFilterImage(filter, "color", &pixel, kFloat3, 2, 2, SIZE_MAX - 8, 0, 0);
  CHECK(Taken() == Code::kInvalidArgument);
  oidnSetSharedFilterImage(filter, "color", &pixel, kFloat3, 2, 2, 0, SIZE_MAX / 2 + 7, 0);
  CHECK(Taken() == Code::kInvalidArgument);
  oidnSetSharedFilterImage(filter, "color", &pixel, kFloat3, 2, 3, 0, 0, SIZE_MAX / 2 + 13);
  CHECK(Taken() == Code::kInvalidArgument);
}

}  // namespace
}  // namespace radeonml::oidn
