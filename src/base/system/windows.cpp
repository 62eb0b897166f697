#include <io.h>
#include <shlwapi.h>
#include <windows.h>

#include <clocale>
#include <system_error>

#include "base/error.h"
#include "base/system/system.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

std::error_code LastError() { return {static_cast<int>(GetLastError()), std::system_category()}; }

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

/// Not `getenv`: a C runtime has a copy of its own, which misses what the application has set.
std::wstring WideVariable(const wchar_t* name) {
  return TextFrom(
      [&](wchar_t* value, DWORD size) { return GetEnvironmentVariableW(name, value, size); });
}

/// Empty if no folder of PATH has it.
fs::path FindOnPath(const fs::path& file) {
  const std::wstring folders = WideVariable(L"PATH");
  if (folders.empty()) return {};  // Without folders, the search would take in the current one.
  return TextFrom([&](wchar_t* found, DWORD size) {
    return SearchPathW(folders.c_str(), file.c_str(), nullptr, size, found, nullptr);
  });
}

}  // namespace

// In both directions, what is not valid becomes U+FFFD.
std::string ToUtf8(const fs::path& path) {
  const auto convert = [&](char* text, int size) {
    return WideCharToMultiByte(CP_UTF8, 0, path.c_str(), static_cast<int>(path.native().size()),
                               text, size, nullptr, nullptr);
  };
  std::string text(convert(nullptr, 0), '\0');
  convert(text.data(), static_cast<int>(text.size()));
  return text;
}

fs::path FromUtf8(std::string_view text) {
  const int size = static_cast<int>(text.size());
  std::wstring wide(size, L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Variable(const char* name) { return ToUtf8(WideVariable(FromUtf8(name).c_str())); }

char PathListSeparator() { return ';'; }

fs::path CacheFolder() { return WideVariable(L"LOCALAPPDATA"); }

uint64_t PhysicalMemoryBytes() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::shared_ptr<const std::byte> MapFile(const fs::path& path, uint64_t offset, size_t size) {
  const auto require = [](bool succeeded) {
    if (!succeeded) throw std::system_error(LastError(), "mapping it");
  };
  HANDLE opened = CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                              nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  require(opened != INVALID_HANDLE_VALUE);
  const Handle file(opened, CloseHandle);
  const Handle mapping(CreateFileMappingW(opened, nullptr, PAGE_READONLY, 0, 0, nullptr),
                       CloseHandle);
  require(mapping != nullptr);

  SYSTEM_INFO machine{};
  GetSystemInfo(&machine);
  const size_t lead = offset % machine.dwAllocationGranularity;
  const uint64_t start = offset - lead;
  // The view outlives both handles.
  void* view = MapViewOfFile(mapping.get(), FILE_MAP_READ, static_cast<DWORD>(start >> 32U),
                             static_cast<DWORD>(start), lead + size);
  require(view != nullptr);
  return {static_cast<const std::byte*>(view) + lead, [=](auto*) { UnmapViewOfFile(view); }};
}

void* OpenLibrary(const fs::path& file, std::string& reason) {
  // The usual search takes in the current folder, which may be one of downloads. These flags leave
  // it out, and PATH with it, where the CUDA toolkit is.
  constexpr DWORD kSearch = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (!file.has_parent_path()) {
    if (HMODULE library = LoadLibraryExW(file.c_str(), nullptr, kSearch)) return library;
  }
  std::error_code error = LastError();
  if (const fs::path whole = file.has_parent_path() ? fs::absolute(file) : FindOnPath(file);
      !whole.empty()) {
    constexpr DWORD kAlsoBesideIt = kSearch | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
    if (HMODULE library = LoadLibraryExW(whole.c_str(), nullptr, kAlsoBesideIt)) return library;
    error = LastError();
  }
  reason = fmt::format("{}: {}", ToUtf8(file), error.message());
  return nullptr;
}

void* FindSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

fs::path LibraryFile(void* library) {
  return TextFrom([&](wchar_t* name, DWORD size) {
    // A name that does not fit is cut short, and its length is not told.
    const DWORD length = GetModuleFileNameW(static_cast<HMODULE>(library), name, size);
    return length == size ? 2 * size : length;
  });
}

std::string CudaDriverFile() { return "nvcuda.dll"; }
std::string NvrtcFile(int major_version) { return fmt::format("nvrtc64_{}0_0.dll", major_version); }
std::string NvrtcBuiltinsFile(int major_version, int minor_version) {
  return fmt::format("nvrtc-builtins64_{}{}.dll", major_version, minor_version);
}
std::string OpenClFile() { return "OpenCL.dll"; }
std::string VulkanLoaderFile() { return "vulkan-1.dll"; }

int CopyDescriptor(int /*descriptor*/) {
  Fail(Status::kNotImplemented, "drivers for Windows share nothing through file descriptors");
}

void CloseDescriptor(int descriptor) noexcept { _close(descriptor); }

// Microsoft's paths follow this locale. MinGW's are UTF-8 in any case.
void UseUtf8Paths() { (void)std::setlocale(LC_CTYPE, ".UTF8"); }

bool IsTerminal(std::FILE* stream) {
  auto* console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool MatchesGlob(const std::string& text, const std::string& glob) {
  return PathMatchSpecW(FromUtf8(text).c_str(), FromUtf8(glob).c_str()) != 0;
}

}  // namespace radeonml::system
