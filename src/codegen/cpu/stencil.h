#pragma once

#include <optional>

#include "ir/build.h"

namespace radeonml::codegen::cpu {

/// An operand that is an image, over which a window of taps slides.
struct Stencil {
  struct Axis {
    // Each of these three is a literal if the axis lacks it.
    ir::Expr position = ir::IndexLiteral(0);  ///< Of an output, after any pooling.
    ir::Expr in_window = ir::IndexLiteral(0);
    ir::Expr tap = ir::IndexLiteral(0);
    int stride = 1;
    int dilation = 1;
    /// Counts from the first tap of the first output, so the padding has pixels too.
    ir::Expr pixel;
    // The pixels between these are inside the image.
    ir::Size first;
    ir::Size end;

    ir::Size Outputs() const { return ir::Extents({position, in_window}).Count(); }
    int Taps() const { return static_cast<int>(ir::Extents({tap}).Count().value()); }
  };

  Axis down;
  Axis across;
  ir::Index images;      ///< The positions that no tap slides along.
  uint32_t padding = 0;  ///< The bits of the pixels outside.
  ir::Expr value;        ///< The operand, in terms of a pixel that is inside.
};

/// It goes by the index arithmetic alone, so any padding, resizing or joining may be fused in.
/// `window` has the variables of a pooling after it.
std::optional<Stencil> FindStencil(const ir::Expr& operand, ir::Index positions,
                                   const ir::Index& window, const ir::Index& taps);

}  // namespace radeonml::codegen::cpu
