#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace radeonml::import {

/// Opens a regular file, or throws a `Fault` that says what stands in the way.
std::ifstream OpenFile(const std::filesystem::path& path);

/// Reads `size` bytes from `offset` of the file that a model at `model` calls `location`. That file
/// must lie in the model's folder. `model` is empty for a model in memory, which has none.
std::vector<std::byte> ReadExternalData(const std::filesystem::path& model,
                                        const std::string& location, uint64_t offset, size_t size);

}  // namespace radeonml::import
