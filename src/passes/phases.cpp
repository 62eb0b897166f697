// A convolution of an image that was enlarged by repeating its pixels reads most of them through
// several taps. Outputs whose coordinates have the same parity, a *phase*, share that pattern, so
// the weights of those taps can be added beforehand: 3 x 3 taps become 2 x 2.

#include <algorithm>
#include <functional>
#include <optional>
#include <span>

#include "ir/traverse.h"
#include "passes/fusion.h"
#include "passes/layout.h"
#include "passes/worklist.h"

namespace radeonml::passes {
namespace {

using namespace ir;

/// Channels that schedules load together.
constexpr int64_t kVector = 4;
/// Each phase has weights of its own. These make sure that they pay for their memory.
constexpr double kMostWorkLeft = 0.75;
constexpr int64_t kFewestPixels = 1024;
/// These bound the branches of a kernel, and the search for an enlargement.
constexpr size_t kMostBands = 4;
constexpr int kMostViews = 4;

/// An axis along which an odd number of taps slide, a pixel at a time.
struct Slide {
  int output_axis;
  int image_axis;
  Expr tap;
  int64_t offset;  ///< From an output's position to the pixel of its first tap.

  int64_t Taps() const { return tap->extent.Value().AsInt(); }
};

struct Convolution {
  Expr load;
  Expr channel;
  int channel_axis;
  std::vector<Slide> slides;
};

/// Neighbouring channels of the image.
struct Band {
  int64_t start;
  int64_t count;
  bool is_repeated;  ///< Whether they are the same all over each aligned block of 2 x 2 pixels.
};

std::optional<Slide> SlideOf(const Expr& tap, const Expr& load, const Tensor& output) {
  const Index at = IndexOf(load);
  const auto uses_tap = [&](const Expr& x) { return x.Uses(tap); };
  if (std::ranges::count_if(at, uses_tap) != 1 || tap->extent->symbolic) return std::nullopt;
  const auto image_axis = static_cast<int>(std::ranges::find_if(at, uses_tap) - at.begin());
  for (int axis = 0; axis < output.Rank(); ++axis) {
    const Expr offset = at[image_axis] - tap - output->variables[axis];
    if (!offset.IsLiteral()) continue;
    const Slide slide{axis, image_axis, tap, offset.Value().AsInt()};
    return slide.Taps() % 2 == 1 ? std::optional(slide) : std::nullopt;
  }
  return std::nullopt;
}

/// Whether `condition` tests only that the load is inside the image.
bool IsPadding(const Expr& condition, const Expr& load) {
  if (condition.op() == Op::kAnd) {
    return IsPadding(condition.arg(0), load) && IsPadding(condition.arg(1), load);
  }
  for (int axis = 0; const Expr& at : load->args) {
    if (condition.Is(at >= 0) || condition.Is(at < load->tensor->shape[axis++])) return true;
  }
  return false;
}

std::optional<Convolution> ConvolutionOf(const Work& work) {
  if (work.IsDecided() || work.attention || work.body.op() != Op::kDot) return std::nullopt;
  const Expr& left = work.body.arg(0);
  const Expr& right = work.body.arg(1);
  const Expr load = left.op() == Op::kIf ? left.arg(1) : left;
  const Index depth = BoundBy(work.body);
  if (!IsFloat(right.dtype()) || right->symbolic ||
      !std::ranges::all_of(Operands(right), IsFolded) || UnpacksWeights(right) ||
      load.op() != Op::kLoad || depth.Rank() < 2 || Extents(depth).symbolic() ||
      (left.op() == Op::kIf && !(left.arg(2).IsUniform() && IsPadding(left.arg(0), load)))) {
    return std::nullopt;
  }
  const auto channel = std::ranges::find(load->args, depth.back().id(), &Expr::id);
  if (depth.back().IsLiteral() || channel == load->args.end()) return std::nullopt;
  Convolution convolution{load, depth.back(), static_cast<int>(channel - load->args.begin())};
  for (const Expr& tap : depth.Without(depth.Rank() - 1)) {
    if (tap.IsLiteral()) continue;
    const std::optional<Slide> slide = SlideOf(tap, load, work.tensor);
    if (!slide || right.Uses(work.tensor->variables[slide->output_axis])) return std::nullopt;
    convolution.slides.push_back(*slide);
  }
  return convolution;
}

/// Inlines the maps that only move elements, as Concat and Resize do.
Expr ThroughViews(const Expr& expr, int views) {
  return Rewriter([&](const Expr& x, Rewriter&) -> std::optional<Expr> {
    if (x.op() != Op::kLoad) return std::nullopt;
    const Expr& body = x->tensor->body;
    const bool is_view = !body.IsNull() && (body.op() == Op::kLoad || body.op() == Op::kIf);
    if (!is_view || views == 0) return x;
    return ThroughViews(Tensor(x->tensor).Inlined(IndexOf(x)), views - 1);
  })(expr);
}

/// Halves the channels until each part comes from one tensor.
std::vector<Band> BandsOf(const Convolution& convolution) {
  const Tensor image(convolution.load->tensor);
  Index at = Variables(image.shape());
  Index in_block;
  for (const Slide& slide : convolution.slides) {
    in_block.push_back(Variable(2));
    at[slide.image_axis] = 2 * Variable(image.Dim(slide.image_axis) / 2) + in_block.back();
  }
  const Expr element = ThroughViews(image[at], kMostViews);

  std::vector<Band> bands;
  const std::function<void(int64_t, int64_t)> add = [&](int64_t start, int64_t count) {
    const Expr channel = Variable(count);
    const Expr part = Substitute(element, {at[convolution.channel_axis]}, {start + channel});
    const bool is_repeated = UsedBy(part, in_block).empty();
    if (!is_repeated && part.op() == Op::kIf && count > 1 && part.arg(0).Uses(channel)) {
      add(start, count / 2);
      if (bands.size() <= kMostBands) add(start + count / 2, count - count / 2);
    } else if (!bands.empty() && bands.back().is_repeated == is_repeated) {
      bands.back().count += count;
    } else {
      bands.push_back({start, count, is_repeated});
    }
  };
  add(0, convolution.channel->extent.Value().AsInt());
  return bands;
}

/// The GEMM that computes every phase. Each axis that taps slide along becomes two: a block, and
/// the phase.
class Phased {
 public:
  Phased(const Work& work, Convolution convolution, std::vector<Band> bands)
      : work_(work), convolution_(std::move(convolution)), bands_(std::move(bands)) {}

  /// One band keeps its taps as axes, so that it is still a stencil. Several are laid end to end.
  Shape ShapeOfK() const {
    if (bands_.size() == 1) return Taps(bands_.front()).Joined({bands_.front().count});
    Size vectors = 0;
    for (const Band& band : bands_) vectors = vectors + Vectors(band).Count();
    return {vectors, kVector};
  }

  Tensor AllPhases() const {
    Shape shape = work_.tensor.shape();
    for (const Slide& slide : convolution_.slides) {
      shape[slide.output_axis] = shape[slide.output_axis] / 2;
      shape.push_back(2);
    }
    return Map(shape, [&](const Index& at) {
      const auto side = [&](Factor factor) {
        return [this, &at, factor](const Index& k) {
          if (bands_.size() == 1) return (this->*factor)(bands_.front(), at, k);
          return EndToEnd(bands_, factor, at, k);
        };
      };
      return Dot(ShapeOfK(), side(&Phased::Pixel), side(&Phased::Weight));
    });
  }

  /// The index in `AllPhases` of an element of the output.
  Index PlaceOf(Index at) const {
    for (const Slide& slide : convolution_.slides) {
      at.push_back(at[slide.output_axis] % 2);
      at[slide.output_axis] = at[slide.output_axis] / 2;
    }
    return at;
  }

 private:
  /// Gives an operand for a position in `AllPhases` and a band's taps and channel.
  using Factor = Expr (Phased::*)(const Band&, const Index&, const Index&) const;

  Shape Taps(const Band& band) const {
    Shape taps;
    for (const Slide& slide : convolution_.slides) {
      taps.push_back(band.is_repeated ? (slide.Taps() + 1) / 2 : slide.Taps());
    }
    return taps;
  }

  Shape Vectors(const Band& band) const {
    return Taps(band).Joined({CeilDiv(band.count, kVector)});
  }

  Expr EndToEnd(std::span<const Band> bands, Factor factor, const Index& at, const Index& k) const {
    const Band& band = bands.front();
    Index own = Unflatten(k[0], Vectors(band));
    own.back() = own.back() * kVector + k[1];
    Expr value = If(own.back() < band.count, (this->*factor)(band, at, own), 0);
    if (bands.size() == 1) return value;
    const Size vectors = Vectors(band).Count();
    return If(k[0] < vectors, value,
              EndToEnd(bands.subspan(1), factor, at, {k[0] - vectors, k[1]}));
  }

  const Expr& PhaseOf(const Index& at, size_t slide) const {
    return at[work_.tensor.Rank() + slide];
  }

  /// An operand of the original GEMM, at the taps and the channel `k`.
  Expr Original(int side, const Band& band, const Index& at, const Index& k) const {
    Index position = at.Slice(0, work_.tensor.Rank());
    Index depth;
    for (const Slide& slide : convolution_.slides) {
      position[slide.output_axis] = 2 * at[slide.output_axis] + PhaseOf(at, depth.size());
      depth.push_back(slide.tap);
    }
    return Substitute(Widen(work_.body.arg(side)),
                      work_.tensor->variables.Joined(depth).Joined({convolution_.channel}),
                      position.Joined(k.With(k.Rank() - 1, band.start + k.back())));
  }

  /// Whatever the phase, each block has one of the even taps.
  Expr Pixel(const Band& band, const Index& at, const Index& k) const {
    Index taps = k;
    for (int i = 0; band.is_repeated && i + 1 < k.Rank(); ++i) taps[i] = 2 * k[i];
    return Original(0, band, at, taps);
  }

  Expr Weight(const Band& band, const Index& at, const Index& k) const {
    return band.is_repeated ? BlockWeight(band, at, k, 0) : Original(1, band, at, k);
  }

  /// The sum over a block's taps, along the slides from `first` on.
  Expr BlockWeight(const Band& band, const Index& at, const Index& k, int first) const {
    if (first + 1 == k.Rank()) return Original(1, band, at, k);
    const Slide& slide = convolution_.slides[first];
    const Expr even = 2 * k[first];
    const Expr other = even + 1 - (PhaseOf(at, first) + slide.offset) % 2 * 2;
    const auto weight = [&](const Expr& tap) {
      return BlockWeight(band, at, k.With(first, tap), first + 1);
    };
    return weight(even) + If(IsWithin(other, slide.Taps()), weight(other), 0);
  }

  const Work& work_;
  Convolution convolution_;
  std::vector<Band> bands_;
};

std::optional<Phased> PhasesThatPay(const Work& work, const Arithmetic& arithmetic) {
  std::optional<Convolution> convolution = ConvolutionOf(work);
  if (!convolution) return std::nullopt;
  // Winograd's convolution saves more, and skips what vanishes in an enlarged image.
  const auto has_three_taps = [](const Slide& slide) { return slide.Taps() == 3; };
  if (arithmetic.is_cpu && std::ranges::count_if(convolution->slides, has_three_taps) == 2)
    return std::nullopt;
  // A sum of 16-bit weights needs more bits than they have, so it cannot be a float16 operand.
  const DType dtype = convolution->load.dtype();
  const bool takes_float16 =
      arithmetic.narrows_operands || (arithmetic.has_matrix_units && dtype == DType::kFloat16);
  if (takes_float16 && ComputeType(dtype) != dtype) return std::nullopt;
  Size pixels = 1;
  for (const Slide& slide : convolution->slides) {
    pixels = pixels * work.tensor.Dim(slide.output_axis);
  }
  if (!pixels.symbolic() && pixels < kFewestPixels) return std::nullopt;
  std::vector<Band> bands = BandsOf(*convolution);
  // At an odd end, half a block would be padding. That is asked last, since it makes a guard.
  const auto is_even = [&](const Slide& slide) {
    return work.tensor.Dim(slide.output_axis) % 2 == 0 &&
           convolution->load->tensor->shape[slide.image_axis] % 2 == 0;
  };
  if (std::ranges::none_of(bands, &Band::is_repeated) ||
      !std::ranges::all_of(convolution->slides, is_even)) {
    return std::nullopt;
  }
  // On matrix units, a halo tile has one stencil for all its channels.
  const bool needs_stencil = takes_float16 && arithmetic.has_matrix_units;
  if (bands.size() > (needs_stencil ? 1 : kMostBands)) return std::nullopt;
  Phased phased(work, std::move(*convolution), std::move(bands));
  const auto steps = [](const Shape& depth) { return static_cast<double>(depth.Count().value()); };
  if (steps(phased.ShapeOfK()) > kMostWorkLeft * steps(Extents(BoundBy(work.body)))) {
    return std::nullopt;
  }
  return phased;
}

}  // namespace

void SplitIntoPhases(Worklist& worklist, const Arithmetic& arithmetic) {
  Worklist split;
  for (Work& work : worklist) {
    if (const auto phased = PhasesThatPay(work, arithmetic)) {
      const Tensor gemm = phased->AllPhases();
      if (!IsThin(gemm->body, gemm->variables)) {
        split.push_back({gemm, gemm->body, work.origin});
        work.body = Narrow(gemm[phased->PlaceOf(work.tensor->variables)], work.tensor.dtype());
      }
    }
    split.push_back(std::move(work));
  }
  worklist = std::move(split);
}

}  // namespace radeonml::passes
