#include "device/cuda/discovery.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "device/cuda/stand_in.h"
#include "device/support.h"

namespace radeonml::device::testing {
namespace {

namespace fs = std::filesystem;

Info OnlyCard(const fs::path& folder = StandInFolder()) {
  return cuda::Discover(folder).at(0).info;
}

void CheckUnavailable(const char* words) {
  CheckFails(Status::kDeviceNotFound, words, [] { OnlyCard(); });
}

/// A folder with the stand-in's driver, and with its NVRTC under the name `nvrtc`.
fs::path InstallationWith(const std::string& nvrtc) {
  const fs::path folder = StandInFolder().parent_path() / "tests/device/installations" / nvrtc;
  fs::remove_all(folder);
  fs::create_directories(folder);
  fs::create_symlink(StandInFolder() / "libcuda.so.1", folder / "libcuda.so.1");
  fs::create_symlink(StandInFolder() / "libnvrtc.so.13", folder / nvrtc);
  return folder;
}

TEST_CASE_FIXTURE(StandIn, "a card is described without a context") {
  const ScopedVariable memory("CUDA_SIM_MEMORY", "64");
  const int retains = Calls("cuDevicePrimaryCtxRetain");
  const Info info = OnlyCard();
  CHECK(Calls("cuDevicePrimaryCtxRetain") == retains);
  CHECK(SelectorOf(info) == "cuda:0");
  CHECK(info.unusable == "");
  CHECK(info.driver == "CUDA 13.2, NVRTC 13.2 for sm_80");
  CHECK(info.memory_bytes == 64 << 20);
  CHECK(info.uuid != Info().uuid);
  CHECK(info.capabilities.shared_bytes == 48 << 10);
  CHECK(info.capabilities.max_group_size == 1024);
}

TEST_CASE("auto takes a card over a software device") {
  CHECK(OpenDevice("auto")->info().kind != Kind::kSoftware);
  CHECK(OpenDevice("cuda")->info().backend == Backend::kCuda);
}

TEST_CASE_FIXTURE(StandIn, "a driver that will not do is named as the cause") {
  SUBCASE("none") {
    CheckFails(Status::kDeviceNotFound,
               "NVIDIA's driver is missing (nowhere/libcuda.so.1: ", [] { OnlyCard("nowhere"); });
  }
  SUBCASE("a stub") {
    Fail("cuDriverGetVersion", 1, CUDA_ERROR_STUB_LIBRARY);
    CheckUnavailable("the toolkit's stub");
  }
  SUBCASE("too old") {
    const ScopedVariable version("CUDA_SIM_DRIVER_VERSION", "11080");
    CheckUnavailable("it has CUDA 11.8, and 12.0 is needed");
  }
  SUBCASE("half upgraded") {
    Fail("cuInit", 1, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
    CheckUnavailable("kernel module differ in version (CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)");
  }
  SUBCASE("without a card") {
    const ScopedVariable hidden("CUDA_VISIBLE_DEVICES", "");
    CheckUnavailable("there is no NVIDIA card");
  }
}

TEST_CASE("a card that will not do is listed with the cause, and is not opened") {
  SUBCASE("too old") {
    const ScopedVariable architecture("CUDA_SIM_ARCH", "70");
    CheckFails(Status::kDeviceNotFound, "it is sm_70, and sm_75 or later is needed",
               [] { OpenDevice("cuda:0"); });
  }
  SUBCASE("prohibited") {
    const ScopedVariable mode("CUDA_SIM_COMPUTE_MODE", "2");
    CheckFails(Status::kDeviceNotFound, "its compute mode is Prohibited",
               [] { OpenDevice("cuda:0"); });
  }
}

TEST_CASE("NVRTC is of the driver's major version, or of an earlier one") {
  const auto why_not = [](const char* driver, const char* nvrtc) {
    const ScopedVariable version("CUDA_SIM_DRIVER_VERSION", driver);
    return doctest::String(OnlyCard(InstallationWith(nvrtc)).unusable);
  };
  CHECK(why_not("12000", "libnvrtc.so.12") == "");
  CHECK(why_not("13000", "libnvrtc.so.12") == "");
  CHECK(why_not("14000", "libnvrtc.so.13") == "");
  CHECK(why_not("12080", "libnvrtc.so.13") == doctest::Contains("NVRTC 12 is missing"));
  CHECK(why_not("12080", "libnvrtc.so.13") ==
        doctest::Contains("a later one needs a later driver than this, of CUDA 12.8"));
  CHECK(why_not("13000", "libnvrtc.so.11") == doctest::Contains("libnvrtc.so.13: "));
  CHECK(why_not("13000", "libnvrtc.so.11") == doctest::Contains("libnvrtc.so.12: "));
}

}  // namespace
}  // namespace radeonml::device::testing
