#include <string_view>

#include "base/system/system.h"
#include "base/system/windows_calls.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

/// With these, a path is not limited to MAX_PATH, and Windows takes it as it is.
constexpr std::wstring_view kLongPrefix = LR"(\\?\)";
constexpr std::wstring_view kLongSharePrefix = LR"(\\?\UNC\)";
/// A folder's path must leave room for a short name.
constexpr size_t kLongestPlain = MAX_PATH - 13;

std::wstring FullPath(const fs::path& path) {
  std::wstring full = TextFrom([&](wchar_t* text, DWORD size) {
    return GetFullPathNameW(path.c_str(), size, text, nullptr);
  });
  if (full.starts_with(kLongSharePrefix)) return LR"(\\)" + full.substr(kLongSharePrefix.size());
  const bool has_drive = full.starts_with(kLongPrefix) && full.find(':') == kLongPrefix.size() + 1;
  return has_drive ? full.substr(kLongPrefix.size()) : full;
}

}  // namespace

// What is not valid becomes U+FFFD.
std::string ToUtf8(const fs::path& path) {
  const auto convert = [&](char* text, int size) {
    return WideCharToMultiByte(CP_UTF8, 0, path.c_str(), static_cast<int>(path.native().size()),
                               text, size, nullptr, nullptr);
  };
  std::string text(convert(nullptr, 0), '\0');
  convert(text.data(), static_cast<int>(text.size()));
  return text;
}

std::wstring Widened(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(size, L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

fs::path FromUtf8(std::string_view text) { return Widened(text); }

fs::path Absolute(const fs::path& path) { return FullPath(path); }

fs::path RealPath(const fs::path& path) {
  fs::path whole = Absolute(path);
  if (const Handle file = Open(whole, 0, OPEN_EXISTING)) {
    const std::wstring real = TextFrom([&](wchar_t* text, DWORD size) {
      return GetFinalPathNameByHandleW(file.get(), text, size, VOLUME_NAME_DOS);
    });
    return real.empty() ? whole : Absolute(real);  // Some drivers of volumes cannot tell.
  }
  // A share's server is no folder, and has nothing above it.
  const size_t end = whole.native().find_last_of('\\');
  if (end == std::wstring::npos || end < std::wstring_view(LR"(C:\)").size()) return whole;
  return RealPath(whole.native().substr(0, end)) / whole.native().substr(end + 1);
}

fs::path Openable(const fs::path& path) {
  const std::wstring full = FullPath(path);
  if (full.size() <= kLongestPlain || full.starts_with(kLongPrefix)) return path;
  return full.starts_with(LR"(\\)") ? std::wstring(kLongSharePrefix) + full.substr(2)
                                    : std::wstring(kLongPrefix) + full;
}

}  // namespace radeonml::system
