#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace radeonml::device::cuda {

/// A shared library, opened at run time. It is never unloaded: the driver has threads of its own.
class Library {
 public:
  /// Each looks in `folder`, or where the system does if that is empty. They throw
  /// `kDeviceNotFound` with the system's reason.
  static Library OpenDriver(const std::filesystem::path& folder);
  static Library OpenNvrtc(const std::filesystem::path& folder, int major_version);

  /// Throws `kDeviceNotFound` if there is no such symbol.
  template <typename Function>
  void Bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(Find(symbol));
  }

 private:
  Library(const std::filesystem::path& file, std::string_view what);
  void* Find(const char* symbol) const;

  std::string file_;
  void* handle_;
};

}  // namespace radeonml::device::cuda
