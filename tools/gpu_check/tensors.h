// Making up tensors, and comparing them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/dims.h"

namespace radeonml::gpu_check {

/// Appends the same bits as `Weight(first, shape, scale).values()` in networks.py.
void AppendSeeded(uint64_t first, const Dims& shape, float scale, std::vector<float>& values);

/// The largest difference between two .npy files, as a share of the largest expected value.
/// Infinite if the shapes differ, or a value is not finite.
double Distance(const std::filesystem::path& actual_file,
                const std::filesystem::path& expected_file);

}  // namespace radeonml::gpu_check
