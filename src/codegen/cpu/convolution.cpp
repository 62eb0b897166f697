// Convolutions, depthwise convolutions and pooling, which all slide a window over a patch.

#include <algorithm>
#include <array>
#include <set>

#include "codegen/cpu/axes.h"
#include "codegen/cpu/families.h"
#include "codegen/cpu/stencil.h"
#include "codegen/cpu/translator.h"
#include "codegen/cpu/weights.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace ir;
using Method = code::Convolution::Method;

/// That each output adds to a patch. Beyond it, a GEMM serves better, since it takes K in chunks.
constexpr int64_t kMostElements = 8192;
constexpr size_t kMostBands = 16;

/// The channels at which a condition changes, as one of a Concat does.
std::set<int64_t> BandEnds(const Expr& value, const Expr& channel, int64_t channels) {
  std::set<int64_t> ends = {channels};
  Visit(value, [&](const Expr& x) {
    if (x.op() != Op::kLessEqual || x.arg(0).dtype() != DType::kIndex || !x.Uses(channel))
      return true;
    // It is `0 <= channel - first`, or `0 <= last - channel`.
    const Expr first = channel - x.arg(1);
    const Expr last = channel + x.arg(1);
    if (first.IsLiteral()) ends.insert(std::clamp<int64_t>(first.Value().AsInt(), 0, channels));
    if (last.IsLiteral()) ends.insert(std::clamp<int64_t>(last.Value().AsInt() + 1, 0, channels));
    return false;
  });
  ends.erase(0);
  return ends.size() <= kMostBands ? ends : std::set{channels};
}

/// All but the method and the weights. `value` is the fused group's, in terms of `accumulators`.
code::Convolution NestOf(const passes::FusedGroup& group, const Stencil& stencil,
                         const Index& batch, const Expr& channel, const Index& columns,
                         const Expr& value, std::span<const Expr> accumulators, Context& context) {
  const auto axis = [&](const Stencil::Axis& own) {
    return code::Convolution::Axis{context.Uniform(own.Outputs()),
                                   context.Uniform(own.first),
                                   context.Uniform(own.end),
                                   own.Taps(),
                                   own.stride,
                                   own.dilation};
  };
  code::Convolution nest{.batch = context.Uniform(Extents(batch).Count()),
                         .images = context.Uniform(Extents(stencil.images).Count()),
                         .down = axis(stencil.down),
                         .across = axis(stencil.across),
                         .pooled = accumulators.size() == 1 ? 1 : 2,
                         .channels = Extents({channel}).Count().value(),
                         .n = Extents(columns).Count().value(),
                         .padding = stencil.padding};
  for (int64_t first = 0; const int64_t end : BandEnds(stencil.value, channel, nest.channels)) {
    const Expr own = Variable(end - first);
    Expr pixel = Substitute(stencil.value, {channel}, {first + own});
    const Index variables = {Flattened(batch, {&pixel, 1}), Flattened(stencil.images, {&pixel, 1}),
                             stencil.down.pixel, stencil.across.pixel, own};
    // A few channels may lie in planes, as those of a model's input do.
    const Expr contiguous = ContiguousVariable(pixel, {variables[3]}, context.layouts());
    const bool is_planar = !contiguous.IsNull() && IsLong(contiguous);
    Translator translator(context);
    translator.Loops(variables,
                     own.IsLiteral() ? 2
                     : is_planar     ? 4
                                     : 3,
                     own.IsLiteral() || is_planar ? 3 : 4);
    nest.bands.push_back({first, end - first, translator.StoreInArray(0, pixel)});
    first = end;
  }

  Effect exprs = EffectOf(group, value, context);
  const Index variables = {Flattened(batch, exprs), Flattened(stencil.images, exprs),
                           stencil.down.position, stencil.across.position,
                           Flattened(columns, exprs)};
  Translator translator(context);
  const int column = variables[4].IsLiteral() ? 3 : 4;
  translator.Loops(variables, column - 1, column);
  for (int array = 0; const Expr& sum : accumulators) translator.BindArray(sum, array++, variables);
  nest.epilogue = translator.Store(group.result, exprs);
  return nest;
}

/// With fewer channels the transforms cost more than they save, and with fewer pixels, so does
/// fetching four times the weights.
bool WinogradPays(const Stencil& stencil, int64_t channels) {
  constexpr int64_t kFewestChannels = 8;
  constexpr int64_t kFewestPixels = 144;
  const auto suits = [](const Stencil::Axis& axis) {
    return axis.Taps() == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  const Size pixels = stencil.down.Outputs() * stencil.across.Outputs();
  return suits(stencil.down) && suits(stencil.across) && channels >= kFewestChannels &&
         (pixels.symbolic() || pixels >= kFewestPixels);
}

}  // namespace

std::optional<code::Convolution> ConvolutionNest(const passes::FusedGroup& group,
                                                 Context& context) {
  if (!group.gemm || !HasMicrokernel(*group.gemm)) return std::nullopt;
  const passes::Gemm& gemm = *group.gemm;
  if (gemm.k.size() < 2 || !IsWeight(gemm.right, gemm.batch.Joined(gemm.n).Joined(gemm.k)) ||
      passes::UnpacksWeights(gemm.right)) {
    return std::nullopt;
  }
  const Expr left = AsOperand(gemm.left, gemm, context.target());
  Expr channel = gemm.k.back();
  auto stencil = FindStencil(left, gemm.m, gemm.window, gemm.k.Without(gemm.k.Rank() - 1));
  if (const auto of_one_channel = FindStencil(left, gemm.m, gemm.window, gemm.k)) {
    stencil = of_one_channel;
    channel = IndexLiteral(0);
  }
  if (!stencil ||
      Extents({channel}).Count() * stencil->down.stride * stencil->across.stride > kMostElements)
    return std::nullopt;

  code::Convolution nest =
      NestOf(group, *stencil, gemm.batch, channel, gemm.n, group.value, gemm.accumulators, context);
  const Tensor words = PackWords(gemm, context.target());
  nest.weights = context.PointerTo(words);
  if (gemm.is_of_bytes) {
    nest.method = Method::kBytes;
  } else if (WinogradPays(*stencil, nest.channels)) {
    nest.method = Method::kWinograd;
    nest.transformed = context.PointerTo(Transformed(words));
  }
  return nest;
}

std::optional<code::Convolution> DepthwiseNest(const passes::FusedGroup& group, Context& context) {
  std::vector<Expr> reductions = OuterReductions(group.value);
  std::erase_if(reductions, [](const Expr& x) { return !x->reads; });
  if (group.gemm || reductions.size() != 1) return std::nullopt;
  const Expr& reduction = reductions.front();
  Index positions = UsedBy(reduction, group.variables);
  if (positions.empty() || Extents(positions).Count() != Extents(group.variables).Count() ||
      ComputeType(reduction.dtype()) != DType::kFloat32 || reduction.arg(0)->loops ||
      (reduction->combiner != Op::kAdd && reduction->combiner != Op::kMax)) {
    return std::nullopt;
  }

  const Expr last = positions.back();
  const Index taps = BoundBy(reduction);
  const Expr& term = reduction.arg(0);
  const bool is_product = reduction->combiner == Op::kAdd && term.op() == Op::kMul;
  const Index filters = is_product ? UsedBy(term.arg(1), positions) : Index();
  const bool has_weights = is_product && IsWeight(term.arg(1), taps.Joined(filters));
  const Expr operand = Widen(has_weights ? term.arg(0) : term);
  Expr channel = last;
  Index batch;
  std::optional<Stencil> stencil;
  if (IsLong(last) && !last->extent->symbolic &&
      (!has_weights || UsedBy(last, filters).size() == filters.size())) {
    stencil = FindStencil(operand, positions.Without(positions.Rank() - 1), {}, taps);
  }
  if (!stencil) {
    // A few channels, or channels that lie in planes, count as so many images.
    channel = IndexLiteral(0);
    if (has_weights) batch = filters;
    std::erase_if(positions, [&](const Expr& x) { return !UsedBy(x, batch).empty(); });
    stencil = FindStencil(operand, positions, {}, taps);
    if (!stencil || stencil->across.stride != 1 || !IsLong(stencil->across.position))
      return std::nullopt;
  }

  const Expr total = Placeholder(reduction.dtype());
  code::Convolution nest = NestOf(group, *stencil, batch, channel, {channel},
                                  Replaced(group.value, reduction, total), {&total, 1}, context);
  nest.method = reduction->combiner == Op::kAdd ? Method::kSum : Method::kMax;
  if (has_weights) {
    const passes::Gemm packing{.batch = batch,
                               .n = {channel.IsLiteral() ? Variable(code::kLanes) : channel},
                               .k = taps,
                               .right = Widen(term.arg(1)),
                               .accumulators = {Widen(total)}};
    nest.method = Method::kDepthwise;
    nest.weights = context.PointerTo(PackWords(packing, context.target()));
  }
  return nest;
}

}  // namespace radeonml::codegen::cpu
