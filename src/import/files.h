#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>

namespace radeonml::import {

/// Opens a regular file, or throws a `Fault` that says what stands in the way.
std::ifstream OpenFile(const std::filesystem::path& path);
/// The bytes that tell its kind. The next read starts at the first of them.
std::string ReadHead(std::ifstream& file);

/// A part of a file, mapped into memory for as long as `owner` lives.
struct FileRange {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
};

/// Maps `size` bytes from `offset` of the file that a model at `model` calls `location`. That file
/// must lie in the model's folder. `model` is empty for a model in memory, which has none.
FileRange MapExternalData(const std::filesystem::path& model, const std::string& location,
                          uint64_t offset, size_t size);

}  // namespace radeonml::import
