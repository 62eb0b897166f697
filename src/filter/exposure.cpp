#include "filter/exposure.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "compile/import_options.h"

namespace radeonml::filter {
namespace {

using frontend::Apply;

constexpr double kMiddleGrey = 0.18;
constexpr double kBlack = 1e-8;
constexpr size_t kEdgeBytes = (kMaxSide / kBinSide + 1) * sizeof(int32_t);

/// For each bin along one axis, 16 pixels and their weights, which are 0 past its end.
struct Bins {
  explicit Bins(Term edges) {
    Dims steps(kBinSide);
    std::iota(steps.begin(), steps.end(), 0);
    const Term wide = Unsqueezed(Cast(edges, DType::kInt64), {1});
    const Term first = Sliced(wide, 0, 0, -1);
    const Term end = Sliced(wide, 0, 1, frontend::kToEnd);
    const Term each = first + edges.Ints(steps);
    pixels = Min(each, end - 1);
    weights =
        Cast(Apply("Less", {each, end}), DType::kFloat32) / Cast(end - first, DType::kFloat32);
  }

  Term pixels;
  Term weights;
};

Term Total(Term x, const Dims& axes) {
  return Apply("ReduceSum", {x, x.Ints(axes)}, {{"keepdims", int64_t{0}}});
}

/// The sum of the logarithms of an image's bins, and their number.
Term Reading(Term image, const Format& format, const Bins& down, const Bins& across) {
  // [1, bins down, 16, bins across, 16, channels]
  const Term binned = Apply(
      "Gather", {Apply("Gather", {image, down.pixels}, {{"axis", int64_t{1}}}), across.pixels},
      {{"axis", int64_t{3}}});
  const Term weights = Unsqueezed(down.weights, {2, 3, 4}) * Unsqueezed(across.weights, {2});
  const Term light = Apply("Relu", LinearRgb(binned, format));
  const Term means = Total(Luminance(light) * weights, {2, 4, 5});
  const Term counts = Apply("Greater", {means, means.Scalar(kBlack)});
  const Term logarithms = Apply("Log", Where(counts, means, means.Scalar(1)));
  return Total(frontend::Joined({logarithms, Cast(counts, DType::kFloat32)}), {1, 2});
}

/// Adds a piece of an image to a reading. Each format has an input, after the three that they
/// share, and an output. A run takes one such pair.
graph::CheckedModel MeterGraph(std::span<const Format> formats) {
  frontend::Builder builder(compile::ImportOptions());
  BeginStage(builder, "exposure");
  const Bins down(VectorInput(builder, DType::kInt32, {}));
  const Bins across(VectorInput(builder, DType::kInt32, {}));
  const Term before = VectorInput(builder, DType::kFloat32, {2});
  frontend::Terms after;
  for (const Format& format : formats) {
    after.push_back(before + Reading(ImageInput(builder, format), format, down, across));
  }
  return builder.Model(after);
}

/// The edges of the bins along one axis, in runs that each span at most `longest` pixels.
std::vector<std::vector<int32_t>> Runs(int64_t length, int64_t longest) {
  const int64_t bins = CeilDiv(length, kBinSide);
  const int64_t most = longest >= length ? bins : longest / kBinSide;
  std::vector<std::vector<int32_t>> runs;
  for (int64_t first = 0; first < bins; first += most) {
    std::vector<int32_t>& edges = runs.emplace_back();
    for (int64_t bin = first; bin <= std::min(first + most, bins); ++bin) {
      edges.push_back(static_cast<int32_t>(bin * length / bins));
    }
  }
  return runs;
}

Extent PieceOf(const std::vector<int32_t>& across, const std::vector<int32_t>& down) {
  return {across.back() - across.front(), down.back() - down.front()};
}

Extent BinsOf(const std::vector<int32_t>& across, const std::vector<int32_t>& down) {
  return {std::ssize(across) - 1, std::ssize(down) - 1};
}

}  // namespace

Exposure ExposureInput(frontend::Builder& builder) {
  const Term reading = VectorInput(builder, DType::kFloat32, {2});
  const Term value = Sliced(reading, 0, 0, 1);
  const Term count = Sliced(reading, 0, 1, 2);
  const Term is_black = Equals(count, 0);
  const Term measured = count.Scalar(kMiddleGrey) / Apply("Exp", value / count);
  return {Where(Equals(count, -1), value, Where(is_black, count.Scalar(1), measured)), is_black};
}

ExposureMeter::ExposureMeter(const std::shared_ptr<session::Context>& context,
                             std::vector<Format> formats)
    : device_(context->device()),
      formats_(std::move(formats)),
      graph_(std::make_shared<graph::CheckedModel>(MeterGraph(formats_))),
      session_(context, graph_) {
  while (readings_.size() < formats_.size()) {
    readings_.push_back({DType::kFloat32, {2}, device_.Allocate(2 * sizeof(float))});
  }
}

uint64_t ExposureMeter::Bytes(const Extent& frame, const Extent& tile) {
  const std::vector<int32_t> across = Runs(frame.width, tile.width).front();
  const std::vector<int32_t> down = Runs(frame.height, tile.height).front();
  uint64_t constants = 0;
  uint64_t scratch = 0;
  for (size_t image = 0; image < formats_.size(); ++image) {
    const session::MemoryNeed need =
        session_.Memory(SignatureOf(image, PieceOf(across, down), BinsOf(across, down)));
    constants += need.constant_bytes;
    scratch = std::max<uint64_t>(scratch, need.scratch_bytes);
  }
  // A later piece may be a pixel larger, and scratch memory then doubles beside the old.
  return constants + 3 * scratch + edges_.size() * kEdgeBytes;
}

runtime::DeviceTensor ExposureMeter::Measure(size_t image, const Extent& frame, const Extent& tile,
                                             const Load& load, runtime::CommandList& list) {
  const runtime::DeviceTensor& reading = readings_[image];
  list.Write(reading.buffer, device::BytesOf(std::array{0.0F, 0.0F}));
  for (const std::vector<int32_t>& down : Runs(frame.height, tile.height)) {
    for (const std::vector<int32_t>& across : Runs(frame.width, tile.width)) {
      const Extent piece = PieceOf(across, down);
      const runtime::DeviceTensor color = load({{across.front(), down.front()}, piece});
      const std::array inputs = {Upload(0, down, list), Upload(1, across, list), reading, color};
      runtime::DeviceValue output = reading;
      session_.Encode(SignatureOf(image, piece, BinsOf(across, down)), inputs, {&output, 1}, list);
    }
  }
  return reading;
}

runtime::DeviceTensor ExposureMeter::Given(size_t image, double exposure,
                                           runtime::CommandList& list) {
  list.WriteParameters(readings_[image].buffer,
                       std::bit_cast<runtime::ReadBack::Parameters>(GivenReading(exposure)));
  return readings_[image];
}

compile::Signature ExposureMeter::SignatureOf(size_t image, const Extent& piece,
                                              const Extent& bins) const {
  // Images of one format share a program.
  const size_t first = std::ranges::find(formats_, formats_[image]) - formats_.begin();
  const std::vector<graph::ValueId>& ids = graph_->graph.inputs;
  return {{{ids[0], Dims{bins.height + 1}},
           {ids[1], Dims{bins.width + 1}},
           {ids[2], Dims{2}},
           {ids[3 + first], Dims{1, piece.height, piece.width, formats_[first].channels}}},
          {graph_->graph.outputs[first]}};
}

runtime::DeviceTensor ExposureMeter::Upload(size_t axis, const std::vector<int32_t>& edges,
                                            runtime::CommandList& list) {
  std::vector<int32_t> within = edges;
  for (int32_t& edge : within) edge -= edges.front();
  if (!edges_[axis]) edges_[axis] = device_.Allocate(kEdgeBytes);
  list.Write(edges_[axis], std::as_bytes(std::span(within)));
  return {DType::kInt32, {std::ssize(within)}, edges_[axis]};
}

}  // namespace radeonml::filter
