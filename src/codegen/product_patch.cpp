// The holes of a product whose tiles are patches of an image.

#include <utility>

#include "codegen/product_kernel.h"
#include "ir/traverse.h"

namespace radeonml::codegen {

using namespace ir;

Size ProductKernel::FillPatch(Template& text) const {
  const Stencil& stencil = *size_.stencil;
  const Index outer = product_.rows.Slice(0, product_.rows.Rank() - 2);
  const auto image = [&](Emitter& emitter) {
    return Unflatten(Named(emitter, stencil.images, "image"), Extents(outer));
  };
  text.Set("locate", Hole([&](Emitter& emitter) {
             const Index position = {Named(emitter, stencil.height, "y") / stencil.pooled,
                                     Named(emitter, stencil.width, "x") / stencil.pooled};
             emitter.FillArray("at.axis", image(emitter).Joined(position));
           }));
  text.Set("load_left", Hole([&](Emitter& emitter) {
             emitter.Bind(stencil.y, "y");
             emitter.Bind(stencil.x, "x");
             const Expr left = Substitute(stencil.left, outer, image(emitter));
             FillOperand(emitter, "left", Pack(emitter, left, {product_.depth.back()}));
           }));

  const Size down = CeilDiv(stencil.height, tiling_.rows / tiling_.width);
  const Size across = CeilDiv(stencil.width, tiling_.width);
  text.Set("place", Hole([&](Emitter& emitter) {
             // `Unflatten` would drop an axis whose marked size happens to be 1.
             const Shape grid = {size_.batch, stencil.images, down, across, tiles_};
             Expr rest = Counter(grid.Count());
             emitter.Bind(rest, "group");
             Index place(grid.size());
             for (int axis = grid.Rank() - 1; axis >= 0; --axis) {
               place[axis] = rest % grid[axis];
               rest = rest / grid[axis];
             }
             emitter.FillArray("place", place);
           }));
  for (const auto& [hole, size] : {std::pair{"height", stencil.height},
                                   {"width", stencil.width},
                                   {"channel_packs", CeilDiv(run_, tiling_.pack)},
                                   {"channels", padded_depth_.back()}}) {
    text.Set(hole, shop_.arguments.Uniform(size.expr()));
  }
  text.Set("tile_width", tiling_.width)
      .Set("taps_down", stencil.taps_down)
      .Set("taps_across", stencil.taps_across)
      .Set("pooled", stencil.pooled);
  return stencil.images * down * across;
}

}  // namespace radeonml::codegen
