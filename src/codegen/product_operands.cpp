// The holes that load the two sides of a product.

#include <algorithm>

#include "codegen/product_kernel.h"
#include "codegen/spelling.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {

using namespace ir;

/// Whether the left side is, by the look of it, whole packs of float16 with nothing to compute.
bool ProductKernel::HasPlainPacks() const {
  const auto computes = [](const Expr& x) {
    return x->reads && x.op() != Op::kLoad && x.op() != Op::kIf;
  };
  return KnownDivisor(run_.expr()) % kOctet == 0 && Find(product_.left, computes).empty();
}

/// Matrix units round a float32 value that is given as a float16 operand. So must the other
/// schedules, to agree with them.
Expr ProductKernel::Rounded(const Expr& operand) const {
  const auto is_unrounded = [](const Expr& x) { return x.op() == Op::kConvert; };
  const bool needs_it = tiling_.schedule != Schedule::kMatrix &&
                        product_.sums.front().dtype() != operand.dtype() &&
                        !Find(operand, is_unrounded).empty();
  return needs_it ? Cast(Widen(operand), operand.dtype()) : operand;
}

void ProductKernel::FillOperand(Emitter& emitter, std::string_view name,
                                Emitter::Lanes lanes) const {
  if (tiling_.is_mma) {
    emitter.FillPack(name, lanes, Named(emitter, DType::kBool, "is_inside"));
  } else {
    emitter.FillArray(name, lanes);
  }
}

Shape ProductKernel::Packs(const Index& depth) const {
  const Shape extents = Extents(depth);
  return extents.With(depth.Rank() - 1, CeilDiv(extents.back(), tiling_.pack));
}

/// The elements of the pack of `depth` that the template calls `pack`.
std::vector<Expr> ProductKernel::Pack(Emitter& emitter, const Expr& operand,
                                      const Index& depth) const {
  const int pack = tiling_.pack;
  const Size run(depth.back()->extent);
  const Index k = Unflatten(Named(emitter, Packs(depth).Count(), "pack"), Packs(depth));
  const auto element = [&](const Expr& position) {
    return Substitute(operand, product_.batch.Joined(depth),
                      Batch(batch_).Joined(k.With(k.Rank() - 1, position)));
  };
  // The last pack of a run may be partly padding. It gets its own branch, so that all the
  // others load as one.
  const Size whole_packs = run / pack;
  std::vector<Expr> lanes;
  for (int lane = 0; lane < pack; ++lane) {
    const Expr tail = (whole_packs * pack + lane).expr();
    lanes.push_back(If(k.back() < whole_packs, element(k.back() * pack + lane),
                       If(tail < run, element(tail), 0)));
  }
  return lanes;
}

std::string ProductKernel::LoadLeft() const {
  return Hole([&](Emitter& emitter) {
    FillOperand(emitter, "left", Pack(emitter, left_, product_.depth));
  });
}

/// The right side, with zeros in the padding of the depth. It clamps where it could branch, so
/// that all of a stage's loads are in flight together.
Expr ProductKernel::Right(const Expr& batch, const Index& k, const Expr& column) const {
  const Index at =
      Batch(batch).Joined(k.With(k.Rank() - 1, Min(k.back(), run_ - 1))).Joined(Columns(column));
  const Index variables = product_.batch.Joined(product_.depth).Joined(product_.columns);
  return Select(k.back() < run_, Substitute(right_, variables, at), 0);
}

/// A column past the end repeats an earlier one, whose sums are dropped. Whole packs stay whole.
Expr ProductKernel::ClampedColumn(const Expr& pack_in_tile, int lane) const {
  const Expr pack = tile_ * (tiling_.columns / tiling_.pack) + pack_in_tile;
  if (KnownDivisor(size_.columns.expr()) % tiling_.pack != 0) {
    return Min(pack * tiling_.pack + lane, size_.columns - 1);
  }
  return Min(pack, size_.columns / tiling_.pack - 1) * tiling_.pack + lane;
}

/// Constant weights, in the order that the kernel reads them.
std::optional<Tensor> ProductKernel::PackedWeights() const {
  const Shape shape = Shape{size_.batch, tiles_}.Joined(padded_depth_).Joined({tiling_.columns});
  if (shape.marked() || right_->marked || !UsedBy(right_, all_rows_).empty() ||
      !std::ranges::all_of(Operands(right_), passes::IsFolded) || passes::UnpacksWeights(right_)) {
    return std::nullopt;
  }
  return Map(shape, [&](const Index& at) {
    const Expr column = Min(at[1] * tiling_.columns + at.back(), size_.columns - 1);
    const Expr weight = Right(at[0], at.Slice(2, at.Rank() - 1), column);
    // A processor would spend longer converting each weight than multiplying by it.
    return tiling_.schedule == Schedule::kLanes ? Widen(weight) : weight;
  });
}

std::string ProductKernel::LoadRight() const {
  return Hole([&](Emitter& emitter) {
    const std::optional<Tensor> packed = PackedWeights();
    const Expr pack = Named(emitter, tiling_.columns / tiling_.pack, "column_pack");
    Expr position = Named(emitter, padded_depth_.Count(), "k");
    if (tiling_.schedule == Schedule::kLanes) {
      const Expr step = Named(emitter, tiling_.pack, "step");
      position = Named(emitter, padded_depth_.Count() / tiling_.pack, "pack") * tiling_.pack + step;
      emitter.SetUnrolled({step, pack});
    }
    const Index k = Unflatten(position, padded_depth_);
    std::vector<Expr> lanes;
    for (int lane = 0; lane < tiling_.pack; ++lane) {
      const Expr column = pack * tiling_.pack + lane;
      lanes.push_back(packed ? (*packed)[Index{batch_, tile_}.Joined(k).Joined({column})]
                             : Right(batch_, k, ClampedColumn(pack, lane)));
    }
    FillOperand(emitter, "right", lanes);
  });
}

}  // namespace radeonml::codegen
