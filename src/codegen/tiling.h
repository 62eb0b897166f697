#pragma once

#include "codegen/target.h"
#include "codegen/template.h"
#include "ir/size.h"

namespace radeonml::codegen {

/// A product as the schedules see it.
struct ProductSize {
  DType dtype;
  ir::Size batch;
  ir::Size rows;  ///< With those of the window.
  ir::Size columns;
  bool has_plain_packs = false;  ///< Whether its operands are likely to be copied as they lie.
};

/// The part of a product that one group of threads computes.
struct Tiling {
  Schedule schedule;
  int threads = 0;
  int rows = 0;
  int columns = 0;
  int depth = 0;  ///< Of one pass of the main loop.
  /// How many elements of an operand a thread loads at once, along the depth or the columns.
  int pack = 4;
  /// Whether the template is product_mma.k, which has holes of its own.
  bool is_mma = false;
  /// The schedule's template, with its own sizes filled in.
  Template text;
};

/// It never depends on the value of a marked size.
Tiling ChooseTiling(const ProductSize& size, int window, const Target& target);
Tiling AttentionTiling(const ProductSize& size, const Target& target);

}  // namespace radeonml::codegen
