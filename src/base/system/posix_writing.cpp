#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>

#include "base/system/writing.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

void Require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

File Adopt(int descriptor) {
  Require(descriptor >= 0);
  File file(fdopen(descriptor, "w"), std::fclose);
  if (!file) close(descriptor);
  Require(file != nullptr);
  return file;
}

void Write(const File& file, std::string_view contents) {
  if (contents.empty()) return;  // Its pointer may be null, which `fwrite` forbids.
  Require(std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size());
  Require(std::fflush(file.get()) == 0);
}

void CopyPermissions(const fs::path& from, const struct stat& status, int to) {
  mode_t mode = status.st_mode & ALLPERMS;
  if (fchown(to, status.st_uid, -1) != 0) mode &= ~S_ISUID;
  // A different group must not gain the old group's rights, so it gets those of other users.
  if (fchown(to, -1, status.st_gid) != 0) {
    mode = (mode & ~(S_ISGID | S_IRWXG)) | ((mode & S_IRWXO) << 3U);
  }
  constexpr const char* kAcl = "system.posix_acl_access";
  std::string acl(XATTR_SIZE_MAX, '\0');
  if (const ssize_t size = getxattr(from.c_str(), kAcl, acl.data(), acl.size()); size > 0) {
    Require(fsetxattr(to, kAcl, acl.data(), size, 0) == 0);
  } else {
    fremovexattr(to, kAcl);  // It may have inherited the folder's.
  }
  // A file system that has no modes, such as FAT, refuses this.
  fchmod(to, mode);
}

/// Delays signals with a handler, not a mask, because a driver's threads may receive them too.
class InterruptHold {
 public:
  InterruptHold() {
    struct sigaction hold = {};
    hold.sa_handler = [](int number) { pending |= 1U << static_cast<unsigned>(number); };
    hold.sa_flags = SA_RESTART;
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &hold, &before_[i]);
  }
  InterruptHold(const InterruptHold&) = delete;
  InterruptHold& operator=(const InterruptHold&) = delete;
  ~InterruptHold() {
    for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
    const unsigned held = pending.exchange(0);
    for (const int number : kSignals) {
      if ((held & (1U << static_cast<unsigned>(number))) != 0) (void)std::raise(number);
    }
  }

 private:
  static constexpr std::array kSignals = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                          SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
  static inline std::atomic<unsigned> pending;

  std::array<struct sigaction, kSignals.size()> before_{};
};

/// `links_left` stops a cycle of symbolic links. The system then refuses the path.
fs::path Resolved(const fs::path& path, int& links_left) {
  const fs::path whole = fs::absolute(path);
  fs::path done = whole.root_path();
  for (const fs::path& part : whole.relative_path()) {
    if (part.empty() || part == ".") continue;
    done = part == ".." ? done.parent_path() : done / part;
    std::error_code error;
    if (fs::is_symlink(done, error) && !DescriptorOf(done) && links_left-- > 0) {
      done = Resolved(done.parent_path() / fs::read_symlink(done), links_left);
    }
  }
  return done;
}

}  // namespace

void LetWritesFail() {
  for (const int number : {SIGPIPE, SIGXFSZ}) (void)std::signal(number, SIG_IGN);
  // The next file to be opened would take a closed stream's number, and get what is printed.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void DeferInterrupts(const std::function<void()>& work) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const InterruptHold hold;
  work();
}

std::optional<FileId> IdOf(const fs::path& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

std::optional<int> DescriptorOf(const fs::path& path) {
  const std::string name = path.filename();
  int number = 0;
  std::error_code error;
  if (std::from_chars(name.data(), name.data() + name.size(), number).ec != std::errc{} ||
      !fs::equivalent(path.parent_path(), "/proc/self/fd", error)) {
    return std::nullopt;
  }
  return number;
}

fs::path Resolved(const fs::path& path) {
  int links_left = 64;
  return Resolved(path, links_left);
}

fs::path Folded(const fs::path& name) { return name; }

void CreateFolders(const fs::path& folder) { fs::create_directories(folder); }

void WriteStream(const fs::path& path, std::string_view contents) {
  // Opened by its path, a redirected stream would start again at the beginning of its file.
  const std::optional<int> own = DescriptorOf(path);
  Write(Adopt(own ? fcntl(*own, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_WRONLY | O_CLOEXEC)),
        contents);
}

void WriteDraft(const fs::path& draft, const fs::path& target, std::string_view contents) {
  struct stat old = {};
  const bool replaces = stat(target.c_str(), &old) == 0;
  // A rename checks only the folder's permissions, so it would replace a read-only file.
  if (replaces) Require(faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) == 0);
  const File file = Adopt(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                               replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE));
  Write(file, contents);
  if (replaces) CopyPermissions(target, old, fileno(file.get()));
  Require(fsync(fileno(file.get())) == 0);
}

void MoveDraft(const fs::path& draft, const fs::path& target) { fs::rename(draft, target); }

}  // namespace radeonml::system
