#pragma once

#include "ops/node.h"

namespace radeonml::ops {

/// Each element combined with all before it along `axis`; or only those, if it is `exclusive`.
Tensor Scanned(Op combiner, const Tensor& x, int axis, bool exclusive);

}  // namespace radeonml::ops
