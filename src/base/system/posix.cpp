#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "base/system/system.h"

namespace radeonml::system {

namespace fs = std::filesystem;

std::string ToUtf8(const fs::path& path) { return path.native(); }
fs::path FromUtf8(std::string_view text) { return text; }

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

std::shared_ptr<const std::byte> MapFile(const fs::path& path, uint64_t offset, size_t size) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  const size_t lead = offset % sysconf(_SC_PAGESIZE);
  const size_t length = lead + size;
  void* pages = file ? mmap(nullptr, length, PROT_READ, MAP_PRIVATE, fileno(file.get()),
                            static_cast<off_t>(offset - lead))
                     : MAP_FAILED;
  if (pages == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mapping it");
  return {static_cast<const std::byte*>(pages) + lead, [=](auto*) { munmap(pages, length); }};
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

std::string CudaDriverFile() { return "libcuda.so.1"; }
std::string NvrtcFile(int major_version) { return fmt::format("libnvrtc.so.{}", major_version); }
std::string NvrtcBuiltinsFile(int major_version, int minor_version) {
  return fmt::format("libnvrtc-builtins.so.{}.{}", major_version, minor_version);
}
std::string OpenClFile() { return "libOpenCL.so.1"; }
std::string VulkanLoaderFile() { return "libvulkan.so.1"; }

int CopyDescriptor(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy >= 0) return copy;
  Fail(Status::kBadParameter, "file descriptor {} cannot be copied: {}", descriptor,
       std::generic_category().message(errno));
}

void CloseDescriptor(int descriptor) noexcept { close(descriptor); }

void UseUtf8Paths() {}  // A path is bytes, and nothing converts them.

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool MatchesGlob(const std::string& text, const std::string& glob) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace radeonml::system
