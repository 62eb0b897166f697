#pragma once

#include <onnx/defs/schema.h>

#include "import/contrib/definition.h"

namespace radeonml::import::contrib {

/// In libonnx's form, so that a node is checked like any other.
const onnx::OpSchema& SchemaOf(const Definition& definition);

}  // namespace radeonml::import::contrib
