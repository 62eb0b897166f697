#include <aclapi.h>
#include <io.h>
#include <process.h>
#include <sddl.h>
#include <shlwapi.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/system/system.h"
#include "base/system/windows_calls.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

/// Not `getenv`: a C runtime has a copy of its own, which misses what the application has set.
std::wstring WideVariable(const wchar_t* name) {
  return TextFrom(
      [&](wchar_t* value, DWORD size) { return GetEnvironmentVariableW(name, value, size); });
}

/// Empty if no folder of PATH has it.
fs::path FindOnPath(const fs::path& file) {
  const std::wstring folders = WideVariable(L"PATH");
  if (folders.empty()) return {};  // An empty list would search the current folder.
  return TextFrom([&](wchar_t* found, DWORD size) {
    return SearchPathW(folders.c_str(), file.c_str(), nullptr, size, found, nullptr);
  });
}

using LocalMemory = std::unique_ptr<void, decltype(&LocalFree)>;

/// Calls `create` with attributes that grant all to the owner, and inherit nothing.
template <typename Create>
bool CreateForOwner(const Create& create) {
  SECURITY_ATTRIBUTES attributes{.nLength = sizeof attributes};
  if (ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;OICI;FA;;;OW)", SDDL_REVISION_1,
                                                           &attributes.lpSecurityDescriptor,
                                                           nullptr) == 0) {
    return false;
  }
  const LocalMemory descriptor(attributes.lpSecurityDescriptor, LocalFree);
  return create(&attributes);
}

bool IsOwn(const Handle& file) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR found = nullptr;
  if (GetSecurityInfo(file.get(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr,
                      nullptr, nullptr, &found) != ERROR_SUCCESS) {
    return false;
  }
  const LocalMemory descriptor(found, LocalFree);
  struct {
    TOKEN_USER token;
    std::array<BYTE, SECURITY_MAX_SID_SIZE> sid;
  } user{};
  if (DWORD bytes = 0; GetTokenInformation(GetCurrentThreadEffectiveToken(), TokenUser, &user,
                                           sizeof user, &bytes) != 0 &&
                       EqualSid(owner, user.token.User.Sid) != 0) {
    return true;
  }
  // Files that an elevated process creates belong to the Administrators group.
  BOOL is_member = FALSE;
  return CheckTokenMembership(nullptr, owner, &is_member) != 0 && is_member != 0;
}

HMODULE OwnModule(DWORD flags) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                     reinterpret_cast<LPCWSTR>(&OwnModule), &module);
  return module;
}

/// Null unless the stream is a console.
HANDLE ConsoleOf(std::FILE* stream, DWORD& mode) {
  // A program with a window has no standard streams, and the runtime would end it for asking.
  const int descriptor = _fileno(stream);
  auto* handle = descriptor < 0 ? nullptr : reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));
  return handle != nullptr && GetConsoleMode(handle, &mode) != 0 ? handle : nullptr;
}

}  // namespace

std::string Variable(const char* name) { return ToUtf8(WideVariable(FromUtf8(name).c_str())); }

char PathListSeparator() { return ';'; }

fs::path CacheFolder() { return WideVariable(L"LOCALAPPDATA"); }

uint64_t PhysicalMemoryBytes() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::optional<Exposure> ExposureOf(const fs::path& path) {
  const Handle file = Open(path, READ_CONTROL, OPEN_EXISTING);
  if (!file) return std::nullopt;
  return IsOwn(file) ? Exposure::kNone : Exposure::kOwned;
}

bool CreatePrivateFolder(const fs::path& path) {
  return CreateForOwner([&](SECURITY_ATTRIBUTES* attributes) {
    return CreateDirectoryW(Openable(path).c_str(), attributes) != 0;
  });
}

bool CreatePrivateFile(const fs::path& path, std::string_view contents) {
  return CreateForOwner([&](SECURITY_ATTRIBUTES* attributes) {
    const Handle file = Open(path, GENERIC_WRITE, CREATE_NEW, attributes);
    DWORD written = 0;
    return file &&
           WriteFile(file.get(), contents.data(), static_cast<DWORD>(contents.size()), &written,
                     nullptr) != 0 &&
           written == contents.size();
  });
}

std::optional<std::string> ReadPrivateFile(const fs::path& path, uint64_t most_bytes) {
  const Handle file = Open(path, GENERIC_READ, OPEN_EXISTING);
  LARGE_INTEGER size{};
  if (!file || !IsOwn(file) || GetFileSizeEx(file.get(), &size) == 0 || size.HighPart != 0 ||
      size.LowPart > most_bytes) {
    return std::nullopt;
  }
  std::string contents(size.LowPart, '\0');
  DWORD read = 0;
  if (ReadFile(file.get(), contents.data(), size.LowPart, &read, nullptr) == 0) return std::nullopt;
  contents.resize(read);
  return contents;
}

void CallOnLargeStack(const std::function<void()>& function) {
  constexpr unsigned kBytes = 16U << 20U;
  const auto start = [](void* call) {
    (*static_cast<const std::function<void()>*>(call))();
    return 0U;
  };
  void* argument = const_cast<std::function<void()>*>(&function);
  const Handle thread(
      reinterpret_cast<HANDLE>(_beginthreadex(nullptr, kBytes, start, argument,
                                              STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr)),
      CloseHandle);
  if (!thread) throw std::system_error(errno, std::generic_category(), "cannot start a thread");
  WaitForSingleObject(thread.get(), INFINITE);
}

void StayLoaded() noexcept { OwnModule(GET_MODULE_HANDLE_EX_FLAG_PIN); }

bool CallInForkedChildren(void (* /*function*/)()) noexcept { return true; }  // There are none.

void* OpenLibrary(const fs::path& file, std::string& reason) {
  // The default search includes the current folder, which may hold untrusted downloads. These flags
  // exclude it, but also PATH, so we search that ourselves to find the CUDA toolkit.
  constexpr DWORD kSearch = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (!file.has_parent_path()) {
    if (HMODULE library = LoadLibraryExW(file.c_str(), nullptr, kSearch)) return library;
  }
  std::error_code error = LastError();
  if (const fs::path whole = file.has_parent_path() ? Absolute(file) : FindOnPath(file);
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
    // A name that does not fit is truncated, and its full length is not reported.
    const DWORD length = GetModuleFileNameW(static_cast<HMODULE>(library), name, size);
    return length == size ? 2 * size : length;
  });
}

fs::path OwnFile() { return LibraryFile(OwnModule(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)); }

std::string CudaDriverFile() { return "nvcuda.dll"; }
std::string NvrtcFile(int major_version) { return fmt::format("nvrtc64_{}0_0.dll", major_version); }
std::string NvrtcBuiltinsFile(int major_version, int minor_version) {
  return fmt::format("nvrtc-builtins64_{}{}.dll", major_version, minor_version);
}
std::string OpenClFile() { return "OpenCL.dll"; }
std::string VulkanLoaderFile() { return "vulkan-1.dll"; }

OsHandle CopyHandle(OsHandle handle) {
  HANDLE copy = nullptr;
  // The value that stands for no handle is also that of this process, which could be copied.
  if (handle == INVALID_HANDLE_VALUE ||
      DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, FALSE,
                      DUPLICATE_SAME_ACCESS) == 0) {
    Fail(Status::kBadParameter, "{} is not an open NT handle", handle);
  }
  return copy;
}

void CloseOsHandle(OsHandle handle) noexcept { CloseHandle(handle); }

bool WriteText(std::FILE* stream, std::string_view text) noexcept {
  DWORD mode = 0;
  HANDLE console = ConsoleOf(stream, mode);
  if (console == nullptr) {
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
           std::fflush(stream) == 0;
  }
  try {
    const std::wstring wide = Widened(text);
    return WriteConsoleW(console, wide.data(), static_cast<DWORD>(wide.size()), nullptr, nullptr) !=
           0;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Microsoft's paths follow this locale. MinGW's are UTF-8 in any case.
void UseUtf8Paths() { (void)std::setlocale(LC_CTYPE, ".UTF8"); }

bool IsTerminal(std::FILE* stream) {
  DWORD mode = 0;
  HANDLE console = ConsoleOf(stream, mode);
  return console != nullptr &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::vector<fs::path> ExpandWildcards(const fs::path& argument) {
  const fs::path glob = argument.filename();
  if (glob.native().find_first_of(L"*?") == std::wstring::npos) return {argument};
  std::vector<fs::path> files;
  std::error_code unreachable;
  for (const auto& entry : fs::directory_iterator(argument.parent_path() / ".", unreachable)) {
    const fs::path name = entry.path().filename();
    if (PathMatchSpecW(name.c_str(), glob.c_str()) != 0)
      files.push_back(argument.parent_path() / name);
  }
  std::ranges::sort(files);
  return files.empty() ? std::vector{argument} : files;
}

bool MatchesGlob(const std::string& text, const std::string& glob) {
  return PathMatchSpecW(FromUtf8(text).c_str(), FromUtf8(glob).c_str()) != 0;
}

}  // namespace radeonml::system
