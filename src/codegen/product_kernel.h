// Fills the holes that the templates of a product share. shaders/README.md lists them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/bodies.h"
#include "codegen/tiling.h"

namespace radeonml::codegen {

class ProductKernel {
 public:
  ProductKernel(const passes::Group& group, const Workshop& shop);

  Body Build();

 private:
  /// Four neighbouring elements of the result.
  struct Quad {
    std::vector<ir::Expr> values;
    std::vector<ir::Index> places;
    std::vector<ir::Expr> guards;
  };
  enum class Step : uint8_t { kFinish, kPut, kBoth };

  // product_kernel.cpp
  Tiling PickTiling() const;
  MatrixConfig Config() const;
  /// A hole, which knows the group's batch and tile, and the coordinates of the row `at`.
  std::string Hole(const std::function<void(Emitter&)>& write) const;
  /// An index or a value that the template provides.
  static ir::Expr Named(Emitter& emitter, const ir::Size& extent, std::string name);
  static ir::Expr Named(Emitter& emitter, DType dtype, std::string name);
  ir::Index Batch(const ir::Expr& batch) const;
  ir::Index Columns(const ir::Expr& column) const;
  std::string Locate() const;
  /// Returns how many blocks a matrix has, as `FillPatch` does.
  ir::Size FillRows(Template& text) const;

  // product_operands.cpp
  bool HasPlainPacks() const;
  bool HasWeights() const;
  ir::Expr Rounded(const ir::Expr& operand) const;
  void FillOperand(Emitter& emitter, std::string_view name, Emitter::Lanes lanes) const;
  ir::Shape Packs(const ir::Index& depth) const;
  std::vector<ir::Expr> Pack(Emitter& emitter, const ir::Expr& operand,
                             const ir::Index& depth) const;
  std::string LoadLeft() const;
  ir::Expr Right(const ir::Expr& batch, const ir::Index& k, const ir::Expr& column) const;
  ir::Expr ColumnAt(const ir::Expr& position) const;
  ir::Expr ClampedColumn(const ir::Expr& pack_in_tile, int lane) const;
  ir::Tensor PackedWeights() const;
  std::string LoadRight() const;
  void FillLanesWeights(Template& text) const;
  bool LoadsColumns() const;
  std::string LoadColumn() const;

  // product_patch.cpp
  ir::Size FillPatch(Template& text) const;

  // product_attention.cpp
  void FillAttention(Template& text) const;

  // product_store.cpp
  Quad BindQuad(Emitter& emitter) const;
  std::string Store(Step step) const;
  void FillStore(Template& text) const;

  const passes::Group& group_;
  const passes::Product& product_;
  const Workshop& shop_;
  int window_;
  ir::Index all_rows_;
  /// The last axis of the depth, which is cut into packs: a convolution's channels.
  ir::Size run_;
  ProductSize size_;
  Tiling tiling_;
  ir::Expr left_;
  ir::Expr right_;
  ir::Size tiles_;
  ir::Shape padded_depth_;
  ir::Expr batch_;
  ir::Expr tile_;
};

}  // namespace radeonml::codegen
