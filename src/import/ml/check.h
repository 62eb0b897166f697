// The check of ai.onnx.ml, whose schemas leave nearly every attribute optional and of any length.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "import/node_view.h"

namespace radeonml::import::ml {

constexpr std::string_view kDomain = "ai.onnx.ml";

/// Throws a `Fault` for lists that do not fit each other.
void CheckConditions(const NodeView& node);
/// Sets the shapes that libonnx leaves unknown or gets wrong.
void InferShapes(const NodeView& node, std::span<Type> outputs);

/// Of a list or a tensor; 0 if the attribute is absent.
int64_t Length(const NodeView& node, std::string_view attribute);
void RequireLength(const NodeView& node, std::string_view attribute, int64_t length);
/// The number of class labels, of whichever type.
int64_t ClassCount(const NodeView& node);

}  // namespace radeonml::import::ml
