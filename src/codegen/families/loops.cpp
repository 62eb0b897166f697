// The families for all that is not a GEMM: "map", where a thread computes elements on its own, and
// "rows", where a workgroup shares the reductions of one row.

#include <algorithm>
#include <array>
#include <set>

#include "codegen/families/families.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

/// Fewer elements than this are better spread over four times the threads.
constexpr int64_t kFewestForVec4 = 1024;
/// A row up to this long gets a small workgroup, or one thread if its elements lie far apart.
constexpr int64_t kShortRow = 1024;

/// Whether one thread should compute the whole of the last axis, such as the channels of a pixel.
/// They then share their branches and loops, and a branch on the channel disappears.
bool TakesWholePixel(const LoopNest& nest) {
  constexpr int64_t kMostChannels = 16;
  const Expr& channel = nest.outer.back();
  const Size channels = Extents(nest.outer).back();
  if (channels.symbolic() || channels > kMostChannels) return false;
  const auto splits_channels = [&](const Expr& x) {
    return x.op() == Op::kIf && !x.arg(0)->reads && x.arg(0)->free.size() == 1 &&
           x.arg(0).Uses(channel);
  };
  return channels < kVec4 || !Find(nest.group.value, splits_channels).empty();
}

int ElementsPerThread(const LoopNest& nest) {
  const Size count = Extents(nest.outer).Count();
  if (!nest.inner.empty() || !HasVec4(nest.group.result.dtype())) return 1;
  if (!count.symbolic() && count < kFewestForVec4) return 1;
  // Loops and branches are shared only by elements that differ in the last variable alone.
  const auto is_compound = [](const Expr& x) { return x.op() == Op::kIf || IsLoop(x.op()); };
  const bool is_straight = Find(nest.group.value, is_compound).empty();
  const Size run = is_straight ? count : Extents(nest.outer).back();
  if (!is_straight && TakesWholePixel(nest)) return static_cast<int>(run.value());
  return KnownDivisor(run.expr()) % kVec4 == 0 ? kVec4 : 1;
}

/// The fused group's value and place at a position among the outer variables.
std::pair<Expr, Index> At(const LoopNest& nest, const Expr& position) {
  Rewriter substitute = Substitution(nest.outer, Unflatten(position, Extents(nest.outer)));
  return {substitute(nest.group.value), substitute(nest.group.at)};
}

/// Innermost first, since one may use another's result.
std::vector<Expr> RowReductions(std::span<const Expr> values) {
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
  std::ranges::stable_sort(reductions, {}, [](const Expr& reduction) { return reduction->depth; });
  return reductions;
}

void StoreRow(const LoopNest& nest, Emitter& emitter, const Expr& value, const Index& at,
              std::string_view first, int stride) {
  emitter.Loop(Extents(nest.inner).Count(), first, stride, [&](const Expr& i) {
    Rewriter substitute = Substitution(nest.inner, Unflatten(i, Extents(nest.inner)));
    emitter.Store(nest.group.result, std::array{substitute(at)}, std::array{substitute(value)});
  });
}

/// Stores those of the elements from `first` on that pass the guard, in one access if all agree.
void StoreGuarded(const LoopNest& nest, Emitter& emitter, const Expr& first,
                  std::span<const Index> places, std::span<const Expr> values) {
  std::vector<Expr> guards;
  guards.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    guards.push_back(
        Substitute(nest.group.guard, nest.outer, Unflatten(first + i, Extents(nest.outer))));
  }
  const bool agree =
      std::ranges::all_of(guards, [&](const Expr& guard) { return guard.Is(guards.front()); });
  const size_t together = agree ? values.size() : 1;
  for (size_t i = 0; i < values.size(); i += together) {
    emitter.Block(fmt::format("if ({})", emitter.Emit(guards[i])), [&] {
      emitter.Store(nest.group.result, places.subspan(i, together), values.subspan(i, together));
    });
  }
}

bool SupportsMap(const LoopNest& nest) { return nest.threads_per_row == 1; }

SearchSpace MapConfigs(const LoopNest& nest) {
  return {Config{.threads = 128, .vector = ElementsPerThread(nest)}};
}

void EmitMap(LoopWriter& writer) {
  const LoopNest& nest = writer.nest;
  const Config& config = writer.config;
  const Size items = Extents(nest.outer).Count() / config.vector;
  const Expr item = Counter(items);
  Emitter emitter(writer);
  emitter.Bind(item, "item");
  std::vector<Expr> values(config.vector);
  std::vector<Index> places(config.vector);
  for (int i = 0; i < config.vector; ++i) {
    std::tie(values[i], places[i]) = At(nest, item * config.vector + i);
  }

  emitter.Emit(RowReductions(values));
  if (!nest.group.guard.IsLiteral()) {
    StoreGuarded(nest, emitter, item * config.vector, places, values);
  } else if (nest.inner.empty()) {
    emitter.Store(nest.group.result, places, values);
  } else {
    StoreRow(nest, emitter, values[0], places[0], "0", 1);
  }
  writer.SetSize("items", items);
  writer.text.Set("compute", emitter.Text());
  writer.workgroups = CeilDiv(items, config.threads);
}

bool SupportsRows(const LoopNest& nest) { return nest.threads_per_row > 1; }

SearchSpace RowsConfigs(const LoopNest& nest) {
  return {Config{.threads = nest.threads_per_row, .vector = 1}};
}

void EmitRows(LoopWriter& writer) {
  const LoopNest& nest = writer.nest;
  const int threads = writer.config.threads;
  const Size rows = Extents(nest.outer).Count();
  Emitter emitter(writer);
  const auto [value, at] = At(nest, emitter.Named(rows, "row"));
  std::string shared;
  std::set<std::string_view> types;
  for (const Expr& reduction : RowReductions({&value, 1})) {
    const DType dtype = reduction.dtype();
    const std::string partial = fmt::format("partial_{}s", ValueType(dtype));
    const std::string total = emitter.Reduce({&reduction, 1}, "THREAD", threads).front();
    if (types.insert(ValueType(dtype)).second) {
      shared += fmt::format("SHARED {} {}[{}];\n", ValueType(dtype), partial, threads);
    } else {
      emitter.Line("barrier();");  // All have read the last total.
    }
    const bool shuffles = writer.target.capabilities.subgroup_shuffle && BitWidth(dtype) <= 32;
    writer.needs_full_subgroups |= shuffles;
    emitter.Lines(Template(shuffles ? "combine_by_shuffles.k" : "combine_in_shared.k")
                      .Set("T", ValueType(dtype))
                      .Set("threads", threads)
                      .Set("partial", partial)
                      .Set("total", total)
                      .Set("combined", Spell(reduction->combiner, dtype, total, "other"))
                      .Text());
  }
  StoreRow(nest, emitter, value, at, "THREAD", threads);
  writer.SetSize("rows", rows);
  writer.text.Set("shared", shared).Set("compute", emitter.Text());
  writer.workgroups = rows;
}

}  // namespace

LoopNest::LoopNest(const passes::FusedGroup& fused, const passes::Layouts& layouts,
                   const Target& target)
    : group(fused) {
  const std::vector<Expr> reductions = OuterReductions(group.value);
  const Index used = UsedBy(reductions, group.variables);
  for (const Expr& variable : group.variables) {
    const bool is_outer = reductions.empty() || !UsedBy(variable, used).empty();
    if (!variable.IsLiteral()) (is_outer ? outer : inner).push_back(variable);
  }

  const auto shared = std::ranges::find_if(reductions, passes::IsShared);
  if (shared == reductions.end()) return;
  const Size steps = Extents(BoundBy(*shared)).Count();
  const bool is_short = !steps.symbolic() && steps <= kShortRow;
  const bool is_contiguous = std::ranges::any_of(Loads(*shared), [&](const Expr& load) {
    return passes::IsContiguous(layouts.Offset(load), (*shared)->bound.back());
  });
  if (is_short && !is_contiguous && !outer.empty()) return;
  // A software device runs a subgroup as one thread of the processor, and a barrier is dear.
  const int wanted = target.schedule == Schedule::kLanes ? 8 : is_short ? 64 : 256;
  const device::Capabilities& device = target.capabilities;
  threads_per_row = std::min(std::max(wanted, device.subgroup_size), device.max_workgroup_size);
}

const Family<LoopNest, LoopWriter> kMap{"map", "map", SupportsMap, MapConfigs, EmitMap};
const Family<LoopNest, LoopWriter> kRows{"rows", "rows", SupportsRows, RowsConfigs, EmitRows};

}  // namespace radeonml::codegen
