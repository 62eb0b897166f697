// Kernels for all that is not a product: "map", where a thread computes elements on its own, and
// "rows", where a group of threads shares the reductions of one row.

#include <algorithm>
#include <array>
#include <set>

#include "codegen/bodies.h"
#include "codegen/spelling.h"
#include "codegen/template.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

constexpr int kMapThreads = 128;
/// Fewer elements than this are better spread over four times the threads.
constexpr int64_t kFewestForQuads = 1024;
/// A row up to this long gets a small group, or one thread if its elements lie far apart.
constexpr int64_t kShortRow = 1024;

class MapKernel {
 public:
  MapKernel(const passes::Group& group, const Workshop& shop)
      : group_(group), shop_(shop), emitter_(shop), reductions_(OuterReductions(group.value)) {
    const Index outer = UsedBy(reductions_, group.variables);
    for (const Expr& variable : group.variables) {
      const bool is_outer = reductions_.empty() || !UsedBy(variable, outer).empty();
      if (!variable.IsLiteral()) (is_outer ? outer_ : inner_).push_back(variable);
    }
  }

  Body Build() {
    const int threads = ThreadsPerRow();
    return threads == 1 ? BuildMap() : BuildRows(threads);
  }

 private:
  int ThreadsPerRow() const {
    const auto shared = std::ranges::find_if(reductions_, passes::IsShared);
    if (shared == reductions_.end()) return 1;
    const device::Capabilities& device = shop_.target.capabilities;
    const Size steps = Extents(BoundBy(*shared)).Count();
    const bool is_short = !steps.marked() && steps <= kShortRow;
    const bool is_contiguous = std::ranges::any_of(Loads(*shared), [&](const Expr& load) {
      return passes::IsContiguous(shop_.layouts.Offset(load), (*shared)->bound.back());
    });
    if (is_short && !is_contiguous && !outer_.empty()) return 1;
    // A software device runs a subgroup as one thread of the processor, and a barrier is dear.
    const int wanted = shop_.target.schedule == Schedule::kLanes ? 8 : is_short ? 64 : 256;
    return std::min(std::max(wanted, device.subgroup_size), device.max_group_size);
  }

  int LanesPerThread() const {
    const Size count = Extents(outer_).Count();
    if (!inner_.empty() || !HasQuads(group_.result.dtype())) return 1;
    if (!count.marked() && count < kFewestForQuads) return 1;
    // Loops and branches are shared only by lanes that differ in the last variable alone.
    const auto is_compound = [](const Expr& x) { return x.op() == Op::kIf || IsLoop(x.op()); };
    const bool is_straight = Find(group_.value, is_compound).empty();
    const Size run = is_straight ? count : Extents(outer_).back();
    return KnownDivisor(run.expr()) % kQuad == 0 ? kQuad : 1;
  }

  /// The group's value and place at a position among the outer variables.
  std::pair<Expr, Index> At(const Expr& position) const {
    Rewriter substitute = Substitution(outer_, Unflatten(position, Extents(outer_)));
    return {substitute(group_.value), substitute(group_.at)};
  }

  /// Innermost first, since one may use another's result.
  static std::vector<Expr> RowReductions(std::span<const Expr> values) {
    std::vector<Expr> reductions;
    for (const Expr& value : values) {
      std::ranges::copy(OuterReductions(value), std::back_inserter(reductions));
    }
    for (size_t i = 0; i < reductions.size(); ++i) {
      const Expr reduction = reductions[i];
      for (const Expr& nested : OuterReductions(reduction.arg(0))) {
        if (UsedBy(nested, BoundBy(reduction)).empty() &&
            std::ranges::count(reductions, nested.id(), &Expr::id) == 0) {
          reductions.push_back(nested);
        }
      }
    }
    std::ranges::stable_sort(reductions, {},
                             [](const Expr& reduction) { return reduction->depth; });
    return reductions;
  }

  void StoreRow(const Expr& value, const Index& at, std::string_view first, int stride) {
    emitter_.Loop(Extents(inner_).Count(), first, stride, [&](const Expr& i) {
      Rewriter substitute = Substitution(inner_, Unflatten(i, Extents(inner_)));
      emitter_.Store(group_.result, std::array{substitute(at)}, std::array{substitute(value)});
    });
  }

  Body BuildMap() {
    const int lanes = LanesPerThread();
    const Size items = Extents(outer_).Count() / lanes;
    const Expr item = Counter(items);
    emitter_.Bind(item, "item");
    std::vector<Expr> values(lanes);
    std::vector<Index> places(lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      std::tie(values[lane], places[lane]) = At(item * lanes + lane);
    }

    emitter_.Emit(RowReductions(values));
    if (inner_.empty()) {
      emitter_.Store(group_.result, places, values);
    } else {
      StoreRow(values[0], places[0], "0", 1);
    }
    return {Template("map.k")
                .Set("threads", kMapThreads)
                .Set("items", shop_.arguments.Uniform(items.expr()))
                .Set("compute", emitter_.Text())
                .Text(),
            "map", CeilDiv(items, kMapThreads), kMapThreads};
  }

  Body BuildRows(int threads) {
    const Size rows = Extents(outer_).Count();
    const Expr row = Variable(rows);
    emitter_.Bind(row, "row");
    const auto [value, at] = At(row);
    std::string shared;
    std::set<std::string_view> types;
    bool needs_subgroups = false;
    for (const Expr& reduction : RowReductions({&value, 1})) {
      const DType dtype = reduction.dtype();
      const std::string partial = fmt::format("partial_{}s", ValueType(dtype));
      const std::string total = emitter_.Reduce({&reduction, 1}, "THREAD", threads).front();
      if (types.insert(ValueType(dtype)).second) {
        shared += fmt::format("SHARED {} {}[{}];\n", ValueType(dtype), partial, threads);
      } else {
        emitter_.Line("barrier();");  // All have read the last total.
      }
      const bool shuffles = shop_.target.capabilities.subgroup_shuffle && BitWidth(dtype) <= 32;
      needs_subgroups |= shuffles;
      emitter_.Lines(Template(shuffles ? "combine_by_shuffles.k" : "combine_in_shared.k")
                         .Set("T", ValueType(dtype))
                         .Set("threads", threads)
                         .Set("partial", partial)
                         .Set("total", total)
                         .Set("combined", Spell(reduction->combiner, dtype, total, "other"))
                         .Text());
    }
    StoreRow(value, at, "THREAD", threads);
    return {Template("rows.k")
                .Set("threads", threads)
                .Set("shared", shared)
                .Set("rows", shop_.arguments.Uniform(rows.expr()))
                .Set("compute", emitter_.Text())
                .Text(),
            "rows", rows, threads, needs_subgroups};
  }

  const passes::Group& group_;
  const Workshop& shop_;
  Emitter emitter_;
  std::vector<Expr> reductions_;
  Index outer_;  ///< The variables that the reductions use; all of them if there is none.
  Index inner_;
};

}  // namespace

Body MapBody(const passes::Group& group, const Workshop& shop) {
  return MapKernel(group, shop).Build();
}

}  // namespace radeonml::codegen
