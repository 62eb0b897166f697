#pragma once

#include <cstddef>

#include "fuzz/fuzzer.h"

namespace radeonml::fuzz {

/// Runs a graph on the host, with small inputs, and plans it for Vulkan.
void Exercise(rml_graph graph, size_t seed);

/// Reads bytes as a buffer in `format`, and exercises them as a file.
void LoadAndExercise(const uint8_t* data, size_t size, rml_graph_format format);

}  // namespace radeonml::fuzz
