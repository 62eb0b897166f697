#include "frontend/onnx/proto/external_data.h"

#include <algorithm>
#include <ranges>
#include <system_error>

#include "base/system/system.h"
#include "frontend/files.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

namespace fs = std::filesystem;

bool IsInside(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

fs::path Confine(const fs::path& model, const std::string& location) {
  const fs::path relative = system::FromUtf8(location).lexically_normal();
  if (relative.empty() || relative.has_root_path() || *relative.begin() == ".." ||
      location.find('\0') != std::string::npos) {
    Reject(codes::kExternalData, "it is not inside the model's folder");
  }
  const fs::path folder = system::RealPath(system::Absolute(model).parent_path());
  const fs::path file = system::RealPath(folder / relative);
  // In Hugging Face's cache the model and its data are both links into one folder of blobs.
  if (!IsInside(file, folder) && !IsInside(file, system::RealPath(model).parent_path())) {
    Reject(codes::kExternalData, "it is a link that leaves the model's folder");
  }
  return system::Openable(file);
}

void RequireRange(uint64_t file_size, uint64_t offset, size_t size) {
  if (offset > file_size || size > file_size - offset) {
    throw LoadError(codes::kExternalData,
                    fmt::format("it has {}, but {} are needed from offset {}",
                                Counted(file_size, "byte"), size, offset),
                    {"it is truncated, or belongs to another model"});
  }
}

void RequireRange(const fs::path& path, uint64_t offset, size_t size) {
  std::ifstream stream = OpenFile(path);
  const uint64_t file_size = fs::file_size(path);
  if (const std::optional<LoadError> text = TextInPlaceOfData(ReadHead(stream)))
    throw LoadError(*text);
  RequireRange(file_size, offset, size);
}

std::vector<std::byte> ReadRange(const fs::path& path, fs::file_time_type version, uint64_t offset,
                                 size_t size) {
  std::ifstream stream = OpenFile(path);
  std::vector<std::byte> bytes(size);
  stream.seekg(static_cast<std::streamoff>(offset));
  stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  if (fs::last_write_time(path) != version) {
    Reject(codes::kExternalData, "it was written to while the model was being loaded");
  }
  if (!stream) Reject(codes::kExternalData, "it cannot be read");
  return bytes;
}

/// Calls `use`, and puts the file's name in any error.
template <typename Use>
auto NamingFile(const std::string& location, const Use& use) {
  const auto named = [&](std::string_view cause, const std::vector<std::string>& hints) {
    return LoadError(codes::kExternalData,
                     fmt::format("external data file {}: {}", Quote(location), cause), hints)
        .CausedBy(location);
  };
  try {
    return use();
  } catch (const LoadError& ours) {
    if (!ours.Is(codes::kUnreadableFile)) throw named(ours.what(), ours.hints());
    // A model may have a file for each tensor.
    throw named(ours.what(), {"it belongs beside the model"}).CausedBy(ours.what());
  } catch (const std::system_error& error) {
    throw named(error.what(), {});
  }
}

}  // namespace

HostTensor ExternalData::Find(const std::string& location, uint64_t offset, DType dtype,
                              const Dims& dims) {
  return NamingFile(location, [&] {
    const size_t size = ByteSize(dtype, dims);
    const auto keep = [&](const fs::path& path, std::function<std::vector<std::byte>()> read) {
      const HostTensor tensor = HostTensor::Deferred(dtype, dims, std::move(read));
      const auto first = tensors_.try_emplace({path, offset, dtype, tensor.count()}, tensor).first;
      return first->second.Reshaped(dims);
    };
    if (const auto given = in_memory_.find(location); given != in_memory_.end()) {
      RequireRange(given->second.size(), offset, size);
      return keep(system::FromUtf8(location), [bytes = given->second.subspan(offset, size)] {
        return std::vector(bytes.begin(), bytes.end());
      });
    }
    if (model_.empty()) {
      throw LoadError(codes::kExternalData, "a model in memory has no folder to hold it",
                      {"give it as one of the `files` of rml_load_options"});
    }
    const fs::path path = Confine(model_, location);
    RequireRange(path, offset, size);
    const auto version = versions_.try_emplace(path, fs::last_write_time(path)).first->second;
    return keep(path, [=] {
      return NamingFile(location, [&] { return ReadRange(path, version, offset, size); });
    });
  });
}

void ExternalData::ReadAll() const {
  // A system may grant more memory than it has, and kill the process that then touches it.
  const uint64_t memory = system::PhysicalMemoryBytes();
  for (uint64_t total = 0; const HostTensor& tensor : tensors_ | std::views::values) {
    total += ByteSize(tensor.dtype(), tensor.dims());
    if (total <= memory) continue;
    Reject(codes::kOutOfMemory, "the external data is larger than the host's {} MiB of memory",
           memory >> 20U);
  }
  for (const HostTensor& tensor : tensors_ | std::views::values) tensor.bytes();
}

}  // namespace radeonml::frontend
