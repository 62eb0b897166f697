#include "device/cuda/discovery.h"

#include <dlfcn.h>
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
  CHECK(info.capabilities.max_workgroup_size == 1024);
}

TEST_CASE_FIXTURE(StandIn, "a Turing card without tensor cores has no matrix units") {
  CHECK(OnlyCard().has_matrix_units);
  const ScopedVariable name("CUDA_SIM_NAME", "NVIDIA GeForce GTX 1650");
  CHECK_FALSE(OnlyCard().has_matrix_units);
  CHECK_FALSE(OnlyCard().capabilities.matrix);
}

TEST_CASE("auto takes a card over a software device") {
  CHECK(OpenDevice("auto")->info().kind < Kind::kCpu);
  CHECK(OpenDevice("cuda")->info().backend == Backend::kCuda);
}

TEST_CASE_FIXTURE(StandIn,
                  "auto passes over a card that fails to open, and its own selector does not") {
  Fail("cuDevicePrimaryCtxRetain", 1, CUDA_ERROR_UNKNOWN);
  CHECK(OpenDevice("auto")->info().backend != Backend::kCuda);
  Fail("cuDevicePrimaryCtxRetain", 1, CUDA_ERROR_UNKNOWN);
  CHECK_THROWS(OpenDevice("cuda"));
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
  SUBCASE("with an NVRTC that lacks its built-ins") {
    const ScopedVariable builtins("CUDA_SIM_BUILTINS", "missing");
    CHECK(doctest::String(OnlyCard().unusable) ==
          doctest::Contains("NVRTC 13.2 lacks its built-ins ("));
    CheckFails(Status::kDeviceNotFound, "libnvrtc-builtins.so.13.2", [] { OpenDevice("cuda:0"); });
    CHECK(OpenDevice("auto")->info().backend != Backend::kCuda);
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

TEST_CASE("NVRTC is sought on the application's path, or else on the environment's") {
  const std::string folder = InstallationWith("libnvrtc.so.12").string();
  const auto stand_in = cuda::FindNvrtc(StandInFolder(), 13000).Version;
  // With a driver of CUDA 12, the stand-in is found only under its name in that folder.
  const auto finds_stand_in = [&] {
    try {
      return cuda::FindNvrtc({}, 12080).Version == stand_in;
    } catch (const Error&) {
      return false;
    }
  };
  CHECK_FALSE(finds_stand_in());
  const ScopedVariable path("RML_NVRTC_PATH", ("nowhere::" + folder).c_str());
  CHECK(finds_stand_in());
  cuda::SetNvrtcPath("nowhere");
  CHECK_FALSE(finds_stand_in());
  cuda::SetNvrtcPath(std::nullopt);
  CHECK(finds_stand_in());
}

TEST_CASE("a file of any name may be given as NVRTC, and its version is checked") {
  const fs::path file = InstallationWith("compiler.so") / "compiler.so";
  CHECK(cuda::FindNvrtc(file, 13000).version == 13020);
  CheckFails(Status::kDeviceNotFound, "compiler.so is NVRTC 13.2; a later one needs a later driver",
             [&] { cuda::FindNvrtc(file, 12080); });
}

TEST_CASE("the built-ins beside NVRTC are loaded before it looks for them") {
  const fs::path folder = InstallationWith("libnvrtc.so.13");
  const fs::path builtins = folder / "libnvrtc-builtins.so.13.2";
  fs::copy_file(StandInFolder() / "libnvrtc.so.13", builtins);  // Any library will do.
  CHECK(dlopen(builtins.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr);
  CHECK(OnlyCard(folder).unusable == "");
  CHECK(dlopen(builtins.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr);
}

}  // namespace
}  // namespace radeonml::device::testing
