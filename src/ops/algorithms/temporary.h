#pragma once

#include <bit>

#include "ops/node.h"

namespace radeonml::ops {

inline Size Opaque(const Size& size) { return Size::Symbolic(size.value()); }

inline Size BitWidthOf(const Size& size) {
  const int64_t bits = std::bit_width(static_cast<uint64_t>(size.value()));
  return size.symbolic() ? Size::Symbolic(bits) : bits;
}

}  // namespace radeonml::ops
