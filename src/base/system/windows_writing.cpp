#include <algorithm>
#include <memory>
#include <mutex>
#include <system_error>

#include "base/system/windows_calls.h"
#include "base/system/writing.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

void Require(bool succeeded) {
  if (!succeeded) throw std::system_error(LastError());
}

Handle OpenToWrite(const fs::path& path, DWORD disposition) {
  Handle file = Open(path, GENERIC_WRITE, disposition);
  Require(file != nullptr);
  return file;
}

void Write(const Handle& file, std::string_view contents) {
  for (DWORD written = 0; !contents.empty(); contents.remove_prefix(written)) {
    const auto count = static_cast<DWORD>(std::min<size_t>(contents.size(), size_t{1} << 30U));
    Require(WriteFile(file.get(), contents.data(), count, &written, nullptr) != 0);
  }
}

std::mutex& WorkMutex() {
  static std::mutex mutex;
  return mutex;
}

/// It runs on a thread of its own. The mutex stays locked, since the next handler ends the process.
BOOL WINAPI AwaitWork(DWORD /*event*/) {
  WorkMutex().lock();
  return FALSE;
}

}  // namespace

void LetWritesFail() {}  // Those writes fail already.

void DeferInterrupts(const std::function<void()>& work) {
  [[maybe_unused]] static const BOOL kIsHandled = SetConsoleCtrlHandler(AwaitWork, TRUE);
  const std::scoped_lock lock(WorkMutex());
  work();
}

std::optional<FileId> IdOf(const fs::path& path) {
  const Handle file = Open(path, 0, OPEN_EXISTING);
  BY_HANDLE_FILE_INFORMATION info{};
  if (!file || GetFileInformationByHandle(file.get(), &info) == 0) return std::nullopt;
  return FileId(info.dwVolumeSerialNumber,
                (uint64_t{info.nFileIndexHigh} << 32U) | info.nFileIndexLow);
}

std::optional<int> DescriptorOf(const fs::path& /*path*/) { return std::nullopt; }

fs::path Resolved(const fs::path& path) { return RealPath(path); }

fs::path Folded(const fs::path& name) {
  std::wstring text = name.native();
  const int size = static_cast<int>(text.size());
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, text.data(), size, text.data(), size,
                nullptr, nullptr, 0);
  return text;
}

void CreateFolders(const fs::path& folder) {
  const std::wstring whole = (Absolute(folder) / "").native();
  // A drive or a share cannot be made, so only the last failure counts.
  for (size_t end = whole.find('\\'); end != std::wstring::npos; end = whole.find('\\', end + 1)) {
    CreateDirectoryW(Openable(whole.substr(0, end + 1)).c_str(), nullptr);
  }
  const std::error_code error = LastError();
  if (!IdOf(whole)) throw std::system_error(error);
}

void WriteStream(const fs::path& path, std::string_view contents) {
  Write(OpenToWrite(path, OPEN_EXISTING), contents);
}

void WriteDraft(const fs::path& draft, const fs::path& target, std::string_view contents) {
  if (IdOf(target)) OpenToWrite(target, OPEN_EXISTING);
  const Handle file = OpenToWrite(draft, CREATE_NEW);
  Write(file, contents);
  Require(FlushFileBuffers(file.get()) != 0);
}

// Here the draft gets the target's permissions and attributes as it takes its place.
void MoveDraft(const fs::path& draft, const fs::path& target) {
  const fs::path from = Openable(draft);
  const fs::path to = Openable(target);
  if (!IdOf(target))
    return Require(MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0);
  // Without a backup, a replacement that fails half-way has already deleted the target.
  const fs::path backup = Openable(draft.native() + L".old");
  if (ReplaceFileW(to.c_str(), from.c_str(), backup.c_str(), REPLACEFILE_IGNORE_MERGE_ERRORS,
                   nullptr, nullptr) == 0) {
    const std::error_code error = LastError();
    MoveFileExW(backup.c_str(), to.c_str(), 0);
    throw std::system_error(error);
  }
  DeleteFileW(backup.c_str());
}

}  // namespace radeonml::system
