// The operating system layer, together with the other headers of this folder. The files posix*.cpp
// and windows*.cpp each implement it. Only this folder includes a system's headers.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace radeonml::system {

/// Our text is UTF-8. A path's own conversions may use the application's code page, which lacks
/// most characters.
std::string ToUtf8(const std::filesystem::path& path);
std::filesystem::path FromUtf8(std::string_view text);

/// Use these in place of `absolute` and `weakly_canonical`. On Windows, the standard library may
/// know nothing of network shares and links, and opens no long path unless the program allows it.
std::filesystem::path Absolute(const std::filesystem::path& path);
std::filesystem::path RealPath(const std::filesystem::path& path);
/// The same file, by a path that opens however long it is.
std::filesystem::path Openable(const std::filesystem::path& path);

/// The value of an environment variable, which is empty if it is not set.
std::string Variable(const char* name);
/// What separates the entries of a variable such as PATH.
char PathListSeparator();
/// Where the user's programs keep their caches. Empty if there is no such place.
std::filesystem::path CacheFolder();
uint64_t PhysicalMemoryBytes();
/// How many threads can run at once, within the process's affinity and CPU quota.
int UsableCores();
/// Returns what gives the thread that calls it the affinity that the process has now. A new thread
/// would take that of its creator, which the application may have pinned to one core.
std::function<void()> ProcessAffinity();
/// The physical memory, or the process's limit if that is lower.
uint64_t UsableMemoryBytes();
/// Such as "AMD Ryzen 9 7950X". Empty if the system does not say.
std::string ProcessorName();
/// Asks for large pages under that memory, which then takes fewer faults and misses of the TLB.
void PreferLargePages(void* memory, size_t bytes) noexcept;

/// What other users may do with a file or a folder.
enum class Exposure : uint8_t { kNone, kReadable, kWritable, kOwned };
/// Returns nothing if the path cannot be reached. On Windows only the owner is checked.
std::optional<Exposure> ExposureOf(const std::filesystem::path& path);
/// These create a folder or file that only the user can open. They fail if it already exists.
bool CreatePrivateFolder(const std::filesystem::path& path);
bool CreatePrivateFile(const std::filesystem::path& path, std::string_view contents);
/// Returns nothing unless it is a regular file of at most `most_bytes` that others cannot access.
std::optional<std::string> ReadPrivateFile(const std::filesystem::path& path, uint64_t most_bytes);

/// Calls `function`, which must not throw, on a stack of some megabytes. Call it on a thread of our
/// own, whose stack is that large except on Windows.
void CallOnLargeStack(const std::function<void()>& function);
/// Keeps this library in the process for good, since protobuf and libonnx never free what they
/// register. On Linux, the linker sees to that.
void StayLoaded() noexcept;

/// Makes each forked child call `function` first, while it has one thread. False on failure.
bool CallInForkedChildren(void (*function)()) noexcept;

/// A bare file name is found on the system's search path. On failure, returns null and a `reason`.
void* OpenLibrary(const std::filesystem::path& file, std::string& reason);
/// Null if there is none.
void* FindSymbol(void* library, const char* name);
/// The file that an open library came from. Empty if the system does not say.
std::filesystem::path LibraryFile(void* library);
/// The file that this code was loaded from, as the host named it: perhaps by a relative path.
std::filesystem::path OwnFile();

/// The files of the libraries that come with a GPU.
std::string CudaDriverFile();
std::string NvrtcFile(int major_version);
std::string NvrtcBuiltinsFile(int major_version, int minor_version);
std::string OpenClFile();
std::string VulkanLoaderFile();

/// What drivers share memory and semaphores by: a file descriptor, or on Windows an NT handle.
#ifdef _WIN32
using OsHandle = void*;
inline constexpr OsHandle kNoHandle = nullptr;
inline constexpr bool kImportTakesHandle = false;
#else
using OsHandle = int;
inline constexpr OsHandle kNoHandle = -1;
inline constexpr bool kImportTakesHandle = true;
#endif
/// Throws `kBadParameter` if it is not open.
OsHandle CopyHandle(OsHandle handle);
void CloseOsHandle(OsHandle handle) noexcept;

/// Writes UTF-8 so that a console shows it whatever its code page, and flushes. False on failure.
bool WriteText(std::FILE* stream, std::string_view text) noexcept;

// The rest is only for our own programs, and not for a library in someone else's process.

/// Makes this process convert between paths and narrow strings as UTF-8.
void UseUtf8Paths();
/// Whether the stream is a terminal that obeys escape sequences. On Windows, this enables them.
bool IsTerminal(std::FILE* stream);
/// The files that an argument stands for. On Windows a program must expand `*` and `?` itself.
/// An argument that matches nothing stands for itself.
std::vector<std::filesystem::path> ExpandWildcards(const std::filesystem::path& argument);
/// Matches as the system's shell would, except that `*` and `?` match a slash too.
bool MatchesGlob(const std::string& text, const std::string& glob);

}  // namespace radeonml::system
