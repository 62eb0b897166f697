// What the files for Windows share.
#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "base/system/system.h"

namespace radeonml::system {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

inline std::error_code LastError() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Calls `get(buffer, capacity)`, which gives the text's length or else the capacity that it needs.
template <typename Get>
std::wstring TextFrom(const Get& get) {
  std::wstring text;
  DWORD length = MAX_PATH;
  while (length > text.size()) {
    text.resize(length);
    length = get(text.data(), length);
  }
  text.resize(length);
  return text;
}

/// From UTF-8. What is not valid becomes U+FFFD.
std::wstring Widened(std::string_view text);

/// Null on failure. It opens a folder too.
inline Handle Open(const std::filesystem::path& path, DWORD access, DWORD disposition,
                   SECURITY_ATTRIBUTES* attributes = nullptr) {
  constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const std::filesystem::path openable = Openable(path);
  HANDLE opened = CreateFileW(openable.c_str(), access, kShared, attributes, disposition,
                              FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return {opened != INVALID_HANDLE_VALUE ? opened : nullptr, CloseHandle};
}

}  // namespace radeonml::system
