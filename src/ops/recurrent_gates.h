#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "ops/node.h"

namespace radeonml::ops {

using GateFunction = std::function<Tensor(const Tensor&)>;

/// The activations of a recurrent node, for one direction after another. `defaults` has those of
/// one direction.
std::vector<GateFunction> GateFunctions(const Node& node, int directions,
                                        std::initializer_list<std::string_view> defaults);

}  // namespace radeonml::ops
