#include "device/shared_library.h"

#include <dlfcn.h>

#include "base/error.h"

namespace radeonml::device {

SharedLibrary::SharedLibrary(const std::filesystem::path& file, std::string_view what)
    : file_(file.string()), handle_(dlopen(file_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) Fail(Status::kDeviceNotFound, "{} is missing ({})", what, dlerror());
}

void* SharedLibrary::Find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) Fail(Status::kDeviceNotFound, "{} lacks {}", file_, symbol);
  return address;
}

}  // namespace radeonml::device
