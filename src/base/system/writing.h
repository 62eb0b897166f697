// System calls for writing files safely. They are for our own programs, not for a library in
// someone else's process. posix_writing.cpp and windows_writing.cpp each implement this header.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

namespace radeonml::system {

/// Makes a write fail where it would kill the process or reach the wrong file: into a pipe that
/// nobody reads, past the limit of a file's size, or to a standard stream that the parent closed.
void LetWritesFail();
/// An interrupt that comes during `work` takes effect after it.
void DeferInterrupts(const std::function<void()>& work);

/// Equal for all names of one file or folder.
using FileId = std::pair<uint64_t, uint64_t>;
/// None if there is no such file.
std::optional<FileId> IdOf(const std::filesystem::path& path);
/// The descriptor of this process that a path such as /dev/fd/1 stands for.
std::optional<int> DescriptorOf(const std::filesystem::path& path);
/// Follows symbolic links to the absolute path that a write would reach, which need not exist.
std::filesystem::path Resolved(const std::filesystem::path& path);

/// Equal for the names that the system takes for one. Windows ignores case.
std::filesystem::path Folded(const std::filesystem::path& name);

// The rest throw `std::system_error`.

/// Makes the folder, and those above it that are missing.
void CreateFolders(const std::filesystem::path& folder);
/// Writes to a device, a pipe, or the path of a descriptor.
void WriteStream(const std::filesystem::path& path, std::string_view contents);
/// Makes the file `draft`, and waits until it is on the disk. If `target` exists it must be
/// writable, and gives the draft its permissions and, where that is allowed, its owner and group.
void WriteDraft(const std::filesystem::path& draft, const std::filesystem::path& target,
                std::string_view contents);
/// After a failure, `target` is as it was.
void MoveDraft(const std::filesystem::path& draft, const std::filesystem::path& target);

}  // namespace radeonml::system
