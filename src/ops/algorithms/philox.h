#pragma once

#include <array>

#include "ir/build.h"

namespace radeonml::ops {

/// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011): four random words that depend on a
/// counter and a key alone, so threads need no state. All words are of type uint32.
std::array<ir::Expr, 4> Philox(std::array<ir::Expr, 4> counter, std::array<ir::Expr, 2> key);

}  // namespace radeonml::ops
