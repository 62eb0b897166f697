#include "device/cuda/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"

namespace radeonml::device::cuda {

Library Library::OpenDriver(const std::filesystem::path& folder) {
  return {folder / "libcuda.so.1", "NVIDIA's driver"};
}

Library Library::OpenNvrtc(const std::filesystem::path& folder, int major_version) {
  return {folder / fmt::format("libnvrtc.so.{}", major_version),
          fmt::format("NVRTC {}", major_version)};
}

Library::Library(const std::filesystem::path& file, std::string_view what)
    : file_(file.string()), handle_(dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) Fail(Status::kDeviceNotFound, "{} is missing ({})", what, dlerror());
}

void* Library::Find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) Fail(Status::kDeviceNotFound, "{} lacks {}", file_, symbol);
  return address;
}

}  // namespace radeonml::device::cuda
