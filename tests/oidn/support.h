#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <random>
#include <vector>

#include "oidn/abi.h"

namespace radeonml::oidn {

using Floats = std::vector<float>;

constexpr int kFloat3 = 3;
constexpr size_t kWidth = 24;
constexpr size_t kHeight = 16;
constexpr size_t kValues = 3 * kWidth * kHeight;
constexpr size_t kBytes = kValues * sizeof(float);

inline Floats Noise(size_t count = kValues) {
  std::mt19937 random(1);
  Floats values(count);
  for (float& value : values) value = std::exponential_distribution<float>(2)(random);
  return values;
}

/// A committed device, and an RT filter for HDR colour. No error may be left unread.
struct Rig {
  explicit Rig(Device* uncommitted = oidnNewDevice(DeviceType::kDefault)) : device(uncommitted) {
    oidnCommitDevice(device);
    filter = oidnNewFilter(device, "RT");
    oidnSetFilterBool(filter, "hdr", true);
    oidnSetFilterInt(filter, "quality", static_cast<int>(Quality::kFast));
  }
  ~Rig() {
    oidnReleaseFilter(filter);
    CHECK(Taken() == Code::kNone);
    oidnReleaseDevice(device);
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;

  Code Taken() const { return oidnGetDeviceError(device, nullptr); }
  void Share(const char* name, void* pixels, int format = kFloat3, size_t stride = 0) const {
    oidnSetSharedFilterImage(filter, name, pixels, format, kWidth, kHeight, 0, stride, 0);
  }
  Code Committed() const {
    oidnCommitFilter(filter);
    return Taken();
  }
  Floats Denoised(Floats color) const {
    Share("color", color.data());
    Share("output", color.data());
    REQUIRE(Committed() == Code::kNone);
    oidnExecuteFilter(filter);
    return color;
  }

  Device* device;
  Filter* filter = nullptr;
};

}  // namespace radeonml::oidn
