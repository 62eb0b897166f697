#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/system/system.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

using Stream = std::unique_ptr<FILE, int (*)(FILE*)>;

Stream OpenStream(const fs::path& path, int flags, const char* mode) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  Stream stream(descriptor >= 0 ? fdopen(descriptor, mode) : nullptr, std::fclose);
  if (descriptor >= 0 && !stream) close(descriptor);
  return stream;
}

Exposure ExposureIn(const struct stat& status) {
  if (status.st_uid != geteuid()) return Exposure::kOwned;
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return Exposure::kWritable;
  return (status.st_mode & (S_IRWXG | S_IRWXO)) != 0 ? Exposure::kReadable : Exposure::kNone;
}

}  // namespace

std::string ToUtf8(const fs::path& path) { return path.native(); }
fs::path FromUtf8(std::string_view text) { return text; }

fs::path Absolute(const fs::path& path) { return fs::absolute(path); }
fs::path RealPath(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }
fs::path Openable(const fs::path& path) { return path; }

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

char PathListSeparator() { return ':'; }

fs::path CacheFolder() {
  if (fs::path chosen = Variable("XDG_CACHE_HOME"); !chosen.empty()) return chosen;
  const fs::path home = Variable("HOME");
  return home.empty() ? home : home / ".cache";
}

uint64_t PhysicalMemoryBytes() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

std::optional<Exposure> ExposureOf(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return ExposureIn(status);
}

bool CreatePrivateFolder(const fs::path& path) { return mkdir(path.c_str(), S_IRWXU) == 0; }

bool CreatePrivateFile(const fs::path& path, std::string_view contents) {
  const Stream file = OpenStream(path, O_WRONLY | O_CREAT | O_EXCL, "wb");
  return file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
         std::fflush(file.get()) == 0;
}

std::optional<std::string> ReadPrivateFile(const fs::path& path, uint64_t most_bytes) {
  // Check the open file and not its path, which may name another file by now. Without
  // O_NONBLOCK, opening a pipe would wait for a writer.
  const Stream file = OpenStream(path, O_RDONLY | O_NONBLOCK, "rb");
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode) ||
      ExposureIn(status) != Exposure::kNone || static_cast<uint64_t>(status.st_size) > most_bytes) {
    return std::nullopt;
  }
  std::string contents(status.st_size, '\0');
  contents.resize(std::fread(contents.data(), 1, contents.size(), file.get()));
  return contents;
}

void CallOnLargeStack(const std::function<void()>& function) { function(); }

void StayLoaded() noexcept {}

bool CallInForkedChildren(void (*function)()) noexcept {
  return pthread_atfork(nullptr, nullptr, function) == 0;
}

void* OpenLibrary(const fs::path& file, std::string& reason) {
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) reason = dlerror();
  return library;
}

void* FindSymbol(void* library, const char* name) { return dlsym(library, name); }

fs::path LibraryFile(void* library) {
  const link_map* map = nullptr;
  return dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

fs::path OwnFile() {
  Dl_info info{};
  return dladdr(reinterpret_cast<void*>(&OpenStream), &info) != 0 ? info.dli_fname : "";
}

std::string CudaDriverFile() { return "libcuda.so.1"; }
std::string NvrtcFile(int major_version) { return fmt::format("libnvrtc.so.{}", major_version); }
std::string NvrtcBuiltinsFile(int major_version, int minor_version) {
  return fmt::format("libnvrtc-builtins.so.{}.{}", major_version, minor_version);
}
std::string OpenClFile() { return "libOpenCL.so.1"; }
std::string VulkanLoaderFile() { return "libvulkan.so.1"; }

int CopyHandle(int handle) {
  const int copy = fcntl(handle, F_DUPFD_CLOEXEC, 0);
  if (copy >= 0) return copy;
  Fail(Status::kBadParameter, "file descriptor {} cannot be copied: {}", handle,
       std::generic_category().message(errno));
}

void CloseOsHandle(int handle) noexcept { close(handle); }

bool WriteText(std::FILE* stream, std::string_view text) noexcept {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

void UseUtf8Paths() {}  // A path is bytes, and nothing converts them.

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::vector<fs::path> ExpandWildcards(const fs::path& argument) { return {argument}; }

bool MatchesGlob(const std::string& text, const std::string& glob) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace radeonml::system
