#include "filter/geometry.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "filter/footprint.h"
#include "ops/lowering.h"

namespace radeonml::filter {
namespace {

/// Lowering takes no memory, so the probe is far larger than any window, and all usual strides
/// divide its side.
constexpr int64_t kProbeSide = int64_t{512} * 9 * 5 * 7;
constexpr int64_t kLargestAlignment = 384;

/// A network, lowered at one size.
class Probe {
 public:
  /// `extent` includes the margins.
  Probe(const graph::CheckedModel& model, const Ports& ports, const Extent& extent, bool is_fixed)
      : model_(model), first_axis_(ports.is_channels_last ? 1 : 2) {
    const auto size = [&](int64_t side) { return is_fixed ? side : ir::Size::Symbolic(side); };
    const ir::Shape plane = {1, size(extent.height), size(extent.width)};
    const auto read = [](const ir::Tensor&) -> HostTensor {
      Fail(Status::kUnsupportedData, "its sizes depend on the pixels, and a filter's may not");
    };
    ops::StringTable strings;
    ops::Lowering lowering(model, {read}, strings, ir::Input(DType::kUInt32, {}));
    for (const Ports::Input& input : ports.inputs) {
      const ir::Shape shape =
          plane.Inserted(ports.is_channels_last ? 3 : 1, ports.ChannelsOf(input));
      lowering.Bind(input.id, inputs_.emplace_back(ir::Input(input.dtype, shape)));
    }
    const ir::Tensor result = lowering.Lower({model.graph.outputs.data(), 1}).front().tensor();
    tensors_ = ir::Reachable({&result, 1}, [](const ir::Tensor& tensor) {
      return tensor->knowledge == ir::Knowledge::kConstant;
    });
  }

  const ir::Tensor& result() const { return tensors_.back(); }

  /// The least side that every scaled copy of the image divides evenly.
  int64_t AlignmentOfSizes() const {
    int64_t alignment = 1;
    for (const ir::Tensor& tensor : tensors_) {
      for (const ir::Size& size : tensor.shape()) {
        if (!size.symbolic() || size < kProbeSide / kLargestAlignment || size > kProbeSide)
          continue;
        // Padding, or the lack of it, moves a size a little.
        const int64_t stride = (kProbeSide + size.value() / 2) / size.value();
        const int64_t off = std::abs(kProbeSide / stride - size.value());
        if (kProbeSide % stride != 0 || off > size.value() / (16 * stride)) continue;
        alignment = std::lcm(alignment, stride);
      }
    }
    return alignment;
  }

  /// The footprint of the output over a square of the image. Coordinates exclude the margins.
  Footprint Under(const Geometry& geometry, const Point& corner, int64_t side) const {
    Box box;
    for (const int64_t size : result().shape().dims()) box.push_back({0, size - 1});
    const auto scaled = [&](int64_t first) {
      return Interval{first * geometry.scale, (first + side) * geometry.scale - 1};
    };
    box[geometry.gives_channels_last ? 1 : 2] = scaled(corner.y);
    box[geometry.gives_channels_last ? 2 : 3] = scaled(corner.x);
    return FootprintOf(tensors_, box);
  }

  /// How far the footprint extends beyond that square in any input.
  int64_t Reach(const Footprint& footprint, int64_t margin, const Point& corner,
                int64_t side) const {
    int64_t reach = 0;
    for (const ir::Tensor& input : inputs_) {
      const auto use = footprint.uses.find(input.serial());
      if (use == footprint.uses.end()) continue;
      for (int axis = first_axis_; const int64_t first : {corner.y + margin, corner.x + margin}) {
        const Interval read = use->second.box[axis++];
        reach = std::max({reach, first - read.low, read.high - (first + side - 1)});
      }
    }
    return reach;
  }

  std::string Blame(ir::Origin origin, std::string_view cause) const {
    if (origin == ir::kNoOrigin) return fmt::format("a node {}", cause);
    return fmt::format("{} {}", Describe(*ops::AllNodes(model_).at(origin)->location), cause);
  }

 private:
  const graph::CheckedModel& model_;
  int first_axis_;
  std::vector<ir::Tensor> inputs_;
  std::vector<ir::Tensor> tensors_;
};

/// Finds a node whose footprint does not move linearly with the output. `far` is `steps` times as
/// far from `start` as `next` is.
std::optional<ir::Origin> Irregular(const Footprint& start, const Footprint& next,
                                    const Footprint& far, int64_t steps) {
  for (const auto& [key, position] : start.positions) {
    for (const Footprint* other : {&next, &far}) {
      const auto found = other->positions.find(key);
      if (found == other->positions.end() || found->second.value != position.value) {
        return position.user;
      }
    }
  }
  for (const auto& [tensor, use] : start.uses | std::views::reverse) {
    const auto& [box, reader] = use;
    if (!next.uses.contains(tensor) || !far.uses.contains(tensor)) return reader;
    Box near = next.uses.at(tensor).box;
    for (size_t axis = 0; axis < box.size(); ++axis) {
      const int64_t speed = near[axis].low - box[axis].low;
      if (near[axis].Width() != box[axis].Width()) return reader;
      near[axis] = {box[axis].low + steps * speed, box[axis].high + steps * speed};
    }
    if (near != far.uses.at(tensor).box) return reader;
  }
  return std::nullopt;
}

/// Finds a node that is not invariant under a translation of the image by `shift`.
std::optional<ir::Origin> IrregularUnder(int64_t shift, const Probe& probe, const Extent& extent,
                                         const Geometry& geometry) {
  const int64_t steps = std::max<int64_t>(std::min(extent.width, extent.height) / 4 / shift, 2);
  const auto at = [&](int64_t offset) {
    const auto first = [&](int64_t side) { return (side - (steps + 1) * shift) / 2; };
    return probe.Under(geometry, {first(extent.width) + offset, first(extent.height) + offset}, 1);
  };
  // Over a few steps, a shift just under a stride keeps up with it from most starting points.
  for (int64_t start = 0; start < (geometry.fixed ? shift : 1); ++start) {
    const std::optional<ir::Origin> irregular =
        Irregular(at(start), at(start + shift), at(start + steps * shift), steps);
    if (irregular) return irregular;
  }
  return std::nullopt;
}

/// Finds the least shift under which all nodes are invariant, or returns a node that has none.
std::optional<ir::Origin> FindAlignment(const Probe& probe, const Extent& extent,
                                        Geometry& geometry) {
  const int64_t largest = std::min({kLargestAlignment, extent.width / 3, extent.height / 3});
  std::optional<ir::Origin> irregular = ir::kNoOrigin;
  for (int64_t shift = geometry.alignment; irregular && shift <= largest;
       shift += geometry.alignment) {
    if (std::gcd(extent.width, extent.height) % shift != 0) continue;
    irregular = IrregularUnder(shift, probe, extent, geometry);
    if (!irregular) geometry.alignment = shift;
  }
  return irregular;
}

/// Sets the alignment and the overlap, or returns why there are none.
std::string Measure(const Probe& probe, const Extent& extent, Geometry& geometry) {
  const std::optional<ir::Origin> irregular = FindAlignment(probe, extent, geometry);
  const int64_t side = geometry.alignment;
  const Point last = {extent.width - side, extent.height - side};
  const Point middle = {last.x / 2 / side * side, last.y / 2 / side * side};
  // Padding that wraps round shows only at the edges.
  for (const Point& corner : {middle, Point{}, last}) {
    const Footprint footprint = probe.Under(geometry, corner, side);
    const int64_t reach = probe.Reach(footprint, geometry.margin, corner, side);
    geometry.overlap = RoundUp(std::max(geometry.overlap, reach), side);
    if (3 * geometry.overlap <= std::min(extent.width, extent.height)) continue;
    geometry.overlap = side;
    if (geometry.fixed) return "its pixels reach across the only size that it works at";
    return probe.Blame(footprint.spreader.value_or(probe.result()->origin),
                       "reads across the whole image, or flattens it");
  }
  return irregular ? probe.Blame(*irregular, "treats a pixel by its place in the whole image") : "";
}

/// The scale, the margin and the output's layout.
Geometry Outline(const ir::Tensor& result, const Ports& ports, const Extent& extent) {
  const Dims dims = result.shape().dims();
  const int64_t channels = ports.is_grey ? 1 : 3;
  Geometry geometry;
  if (dims.size() == 4 && dims[0] == 1 && (dims[1] == channels || dims[3] == channels)) {
    geometry.gives_channels_last = dims[1] != channels;
    const Extent given =
        geometry.gives_channels_last ? Extent{dims[2], dims[1]} : Extent{dims[3], dims[2]};
    geometry.scale = std::max<int64_t>(CeilDiv(given.width, extent.width), 1);
    geometry.margin = (extent.width - given.width / geometry.scale) / 2;
    const Extent kept = {extent.width - 2 * geometry.margin, extent.height - 2 * geometry.margin};
    const bool is_cropped_little = geometry.margin < std::min(extent.width / 4, kLargestAlignment);
    if (given == kept * geometry.scale && (is_cropped_little || geometry.margin == 0))
      return geometry;
  }
  Fail(Status::kUnsupportedData,
       "its first output must be one image of {} channels, as large as the input or a whole "
       "multiple. On a trial with one image of {}x{}, it is {}",
       channels, extent.width, extent.height, Describe(result.dtype(), dims));
}

Geometry AtAnySize(const graph::CheckedModel& model, const Ports& ports) {
  constexpr Extent kExtent = {kProbeSide, kProbeSide};
  std::optional<Probe> probe(std::in_place, model, ports, kExtent, /*is_fixed=*/false);
  Geometry geometry = Outline(probe->result(), ports, kExtent);
  if (const int64_t side = kProbeSide + 2 * geometry.margin; side != kProbeSide) {
    probe.emplace(model, ports, Extent{side, side}, /*is_fixed=*/false);
  }
  geometry.alignment = probe->AlignmentOfSizes();
  geometry.untileable = Measure(*probe, kExtent, geometry);
  return geometry;
}

Geometry AtDeclaredSize(const graph::CheckedModel& model, const Ports& ports) {
  const auto [width, height] = *ports.declared;
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide) {
    Fail(Status::kUnsupportedData, "it takes images of {}x{}", width, height);
  }
  const Probe probe(model, ports, *ports.declared, /*is_fixed=*/true);
  Geometry geometry = Outline(probe.result(), ports, *ports.declared);
  geometry.fixed = {width - 2 * geometry.margin, height - 2 * geometry.margin};
  geometry.untileable = Measure(probe, *geometry.fixed, geometry);
  return geometry;
}

}  // namespace

Geometry GeometryOf(const graph::CheckedModel& model, const Ports& ports) {
  // An exporter declares the size that it happened to trace, which few networks depend on.
  try {
    return AtAnySize(model, ports);
  } catch (const Error&) {
    if (!ports.declared) throw;
  }
  try {
    return AtDeclaredSize(model, ports);
  } catch (const Error& error) {
    Fail(error.status(), "it does not run on a batch of one image: {}", error.what());
  }
}

}  // namespace radeonml::filter
