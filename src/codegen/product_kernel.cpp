// Fills the holes that the templates of a product share. shaders/README.md lists them.

#include <algorithm>

#include "codegen/bodies.h"
#include "codegen/spelling.h"
#include "codegen/tiling.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

constexpr int kLongestUnrolledStore = 32;  // In lines.

class ProductKernel {
 public:
  ProductKernel(const passes::Group& group, const Workshop& shop)
      : group_(group),
        product_(*group.product),
        shop_(shop),
        window_(static_cast<int>(product_.sums.size())),
        all_rows_(product_.rows.Joined(product_.window)),
        size_{product_.left.dtype(), Extents(product_.batch).Count(), Extents(all_rows_).Count(),
              Extents(product_.columns).Count()},
        tiling_(ChooseTiling(size_, window_, shop.target)),
        tiles_(CeilDiv(size_.columns, tiling_.columns)),
        run_(product_.depth.back()->extent),
        padded_depth_(
            Extents(product_.depth).With(product_.depth.Rank() - 1, RoundedUp(run_, tiling_.pack))),
        batch_(Variable(size_.batch)),
        tile_(Counter(tiles_)) {}

  Body Build() {
    const Size blocks = CeilDiv(size_.rows, tiling_.rows);
    const Size groups = size_.batch * blocks * tiles_;
    Template& text = tiling_.text;
    for (const auto& [hole, size] : {std::pair{"groups", groups},
                                     {"blocks", blocks},
                                     {"tiles", tiles_},
                                     {"rows", size_.rows},
                                     {"depth", padded_depth_.Count()}}) {
      text.Set(hole, shop_.arguments.Uniform(size.expr()));
    }
    text.Set("threads", tiling_.threads)
        .Set("tile_rows", tiling_.rows)
        .Set("tile_columns", tiling_.columns)
        .Set("tile_depth", tiling_.depth)
        .Set("window", window_)
        .Set("row_axes", std::max(all_rows_.Rank(), 1))
        .Set("T", ValueType(size_.dtype))
        .Set("multiply_add", SpellMultiplyAdd(size_.dtype, "a", "b", "c"));
    text.Set("locate", Locate());
    text.Set("load_left", LoadLeft());
    text.Set("left_is_reread", product_.depth.Rank() > 1);  // By the other taps of a window.
    text.Set("load_right", LoadRight());
    const std::string store = Store();
    text.Set("store", store);
    // A software device takes seconds to compile what a GPU's compiler unrolls in no time.
    text.Set("unroll_stage", shop_.target.is_software ? "NO_UNROLL" : "UNROLL");
    text.Set("unroll_store",
             std::ranges::count(store, '\n') <= kLongestUnrolledStore ? "UNROLL" : "NO_UNROLL");
    return {text.Text(), Name(tiling_.schedule), groups, tiling_.threads,
            tiling_.schedule == Schedule::kMatrix};
  }

 private:
  static Size RoundedUp(const Size& size, int multiple) {
    return CeilDiv(size, multiple) * multiple;
  }

  /// A hole, which knows the group's batch and tile, and the coordinates of the row `at`.
  template <typename Function>
  std::string Hole(const Function& write) const {
    Emitter emitter(shop_);
    emitter.Bind(batch_, "batch");
    emitter.Bind(tile_, "tile");
    for (int i = 0; i < all_rows_.Rank(); ++i) {
      emitter.Bind(all_rows_[i], fmt::format("at.axis[{}]", i));
    }
    emitter.Block("", [&] { write(emitter); });
    return emitter.Text();
  }

  void FillOperand(Emitter& emitter, std::string_view name, Emitter::Lanes lanes) const {
    if (tiling_.copies_packs) {
      emitter.FillPack(name, lanes);
    } else {
      emitter.FillArray(name, lanes);
    }
  }

  static Expr Named(Emitter& emitter, const Size& extent, std::string name) {
    Expr variable = Variable(extent);
    emitter.Bind(variable, std::move(name));
    return variable;
  }

  Index Batch(const Expr& batch) const { return Unflatten(batch, Extents(product_.batch)); }
  Index Columns(const Expr& column) const { return Unflatten(column, Extents(product_.columns)); }

  std::string Locate() const {
    return Hole([&](Emitter& emitter) {
      emitter.FillArray("at.axis",
                        Unflatten(Named(emitter, size_.rows, "row"), Extents(all_rows_)));
    });
  }

  std::string LoadLeft() const {
    return Hole([&](Emitter& emitter) {
      const int pack = tiling_.pack;
      const int last = product_.depth.Rank() - 1;
      const Shape packs = padded_depth_.With(last, padded_depth_.back() / pack);
      const Index k = Unflatten(Named(emitter, packs.Count(), "pack"), packs);
      const auto element = [&](const Expr& position) {
        return Substitute(product_.left, product_.batch.Joined(product_.depth),
                          Batch(batch_).Joined(k.With(last, position)));
      };
      // The last pack of a run may be partly padding. It gets its own branch, so that all the
      // others load as one.
      const Size whole_packs = run_ / pack;
      std::vector<Expr> lanes;
      for (int lane = 0; lane < pack; ++lane) {
        const Expr tail = (whole_packs * pack + lane).expr();
        lanes.push_back(If(k.back() < whole_packs, element(k.back() * pack + lane),
                           If(tail < run_, element(tail), 0)));
      }
      FillOperand(emitter, "left", lanes);
    });
  }

  /// The right side, with zeros in the padding of the depth. It clamps where it could branch, so
  /// that all of a stage's loads are in flight together.
  Expr Right(const Expr& batch, const Index& k, const Expr& column) const {
    const Index at =
        Batch(batch).Joined(k.With(k.Rank() - 1, Min(k.back(), run_ - 1))).Joined(Columns(column));
    const Index variables = product_.batch.Joined(product_.depth).Joined(product_.columns);
    return Select(k.back() < run_, Substitute(product_.right, variables, at), 0);
  }

  /// A column past the end repeats an earlier one, whose sums are dropped. Whole packs stay whole.
  Expr ClampedColumn(const Expr& pack_in_tile, int lane) const {
    const Expr pack = tile_ * (tiling_.columns / tiling_.pack) + pack_in_tile;
    if (KnownDivisor(size_.columns.expr()) % tiling_.pack != 0) {
      return Min(pack * tiling_.pack + lane, size_.columns - 1);
    }
    return Min(pack, size_.columns / tiling_.pack - 1) * tiling_.pack + lane;
  }

  /// Constant weights, in the order that the kernel reads them.
  std::optional<Tensor> PackedWeights() const {
    const Shape shape = Shape{size_.batch, tiles_}.Joined(padded_depth_).Joined({tiling_.columns});
    if (shape.marked() || product_.right->marked || !UsedBy(product_.right, all_rows_).empty() ||
        !std::ranges::all_of(Operands(product_.right), passes::IsFolded)) {
      return std::nullopt;
    }
    return Map(shape, [&](const Index& at) {
      const Expr column = Min(at[1] * tiling_.columns + at.back(), size_.columns - 1);
      const Expr weight = Right(at[0], at.Slice(2, at.Rank() - 1), column);
      // A processor would spend longer converting each weight than multiplying by it.
      return tiling_.schedule == Schedule::kLanes ? Widen(weight) : weight;
    });
  }

  std::string LoadRight() const {
    return Hole([&](Emitter& emitter) {
      const std::optional<Tensor> packed = PackedWeights();
      const Expr pack = Named(emitter, tiling_.columns / tiling_.pack, "column_pack");
      Expr position = Named(emitter, padded_depth_.Count(), "k");
      if (tiling_.schedule == Schedule::kLanes) {
        const Expr step = Named(emitter, tiling_.pack, "step");
        position =
            Named(emitter, padded_depth_.Count() / tiling_.pack, "pack") * tiling_.pack + step;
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

  static void Guarded(Emitter& emitter, const Expr& condition, const std::function<void()>& body) {
    if (condition.Is(Bool(true))) return body();
    if (!condition.IsLiteral()) {
      emitter.Block(fmt::format("if ({})", emitter.Emit(condition)), body);
    }
  }

  std::string Store() const {
    return Hole([&](Emitter& emitter) {
      const Expr quad = Named(emitter, tiling_.columns / kQuad, "quad");
      const Index variables = product_.batch.Joined(product_.columns)
                                  .Joined({product_.sums.begin(), product_.sums.end()});
      std::vector<Expr> values;
      std::vector<Index> places;
      std::vector<Expr> guards;
      for (int lane = 0; lane < kQuad; ++lane) {
        const Expr column = tile_ * tiling_.columns + quad * kQuad + lane;
        Index operands = Batch(batch_).Joined(Columns(column));
        for (int position = 0; position < window_; ++position) {
          operands.push_back(Placeholder(product_.sums.front().dtype()));
          emitter.Bind(operands.back(), fmt::format("sum[{}]", position * kQuad + lane));
        }
        Rewriter substitute = Substitution(variables, operands);
        values.push_back(substitute(group_.value));
        places.push_back(substitute(group_.at));
        guards.push_back(substitute(group_.guard) && column < size_.columns);
      }
      const size_t together = guards.front().Is(guards.back()) ? kQuad : 1;
      for (size_t lane = 0; lane < kQuad; lane += together) {
        Guarded(emitter, guards[lane], [&] {
          emitter.Store(group_.result, std::span(places).subspan(lane, together),
                        std::span(values).subspan(lane, together));
        });
      }
    });
  }

  const passes::Group& group_;
  const passes::Product& product_;
  const Workshop& shop_;
  int window_;
  Index all_rows_;
  ProductSize size_;
  Tiling tiling_;
  Size tiles_;
  Size run_;  ///< The last axis of the depth, which is cut into packs: a convolution's channels.
  Shape padded_depth_;
  Expr batch_;
  Expr tile_;
};

}  // namespace

Body ProductBody(const passes::Group& group, const Workshop& shop) {
  return ProductKernel(group, shop).Build();
}

}  // namespace radeonml::codegen
