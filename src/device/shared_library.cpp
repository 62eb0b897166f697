#include "device/shared_library.h"

#include "base/error.h"
#include "base/system/system.h"

namespace radeonml::device {

SharedLibrary::SharedLibrary(const std::filesystem::path& file, std::string_view what)
    : file_(file) {
  std::string reason;
  handle_ = system::OpenLibrary(file, reason);
  if (handle_ == nullptr) Fail(Status::kDeviceNotFound, "{} is missing ({})", what, reason);
}

std::filesystem::path SharedLibrary::Folder() const {
  return (file_.has_parent_path() ? file_ : system::LibraryFile(handle_)).parent_path();
}

void* SharedLibrary::Find(const char* symbol) const {
  void* address = system::FindSymbol(handle_, symbol);
  if (address == nullptr) {
    Fail(Status::kDeviceNotFound, "{} lacks {}", system::ToUtf8(file_), symbol);
  }
  return address;
}

}  // namespace radeonml::device
