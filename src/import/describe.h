// The pieces of `Describe` that reports also use alone.
#pragma once

#include <string>

#include "import/graph.h"

namespace radeonml::import {

/// "ai.onnx" for the default domain.
std::string DomainName(const std::string& domain);
/// `node 40 "neck/upsample" (Resize)`: without the path to it, or its opset.
std::string DescribeBriefly(const Location& location);

}  // namespace radeonml::import
