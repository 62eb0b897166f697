#include "filter/gatherer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace radeonml::filter {
namespace {

/// A window holds the other frame's pack, and one to gather into. Its tracks are those of the two
/// directions, one to follow them into, and those of the frame that has the motion.
size_t SharedPacks(bool has_history) { return has_history ? 1 : 2; }
size_t SharedTracks(bool has_history) { return has_history ? 1 : 4; }

constexpr size_t kReadingBytes = 2 * sizeof(float);

Image NewImage(device::Device& device, const Format& format, const Extent& extent) {
  Image image = Image::Dense(format, extent);
  image.buffer = device.Allocate(extent.Area() * format.PixelBytes());
  return image;
}

void Zero(device::Buffer& buffer) {
  const std::vector<std::byte> zeros(std::min<size_t>(buffer.size(), size_t{1} << 24U));
  for (size_t at = 0; at < buffer.size(); at += zeros.size())
    buffer.Write(at, std::span(zeros).first(std::min(zeros.size(), buffer.size() - at)));
}

void Copy(const Image& from, const Image& to, runtime::CommandList& list) {
  list.Copy(from.buffer, to.buffer, from.extent.height * from.row_stride);
}

}  // namespace

struct Gatherer::Run {
  const Frame& frame;
  const TileGrid& grid;
  runtime::CommandList& list;
  std::function<void(double fraction)> progress;  ///< Of one run of the network.
  Controls controls;
  std::optional<runtime::DeviceTensor> given_exposure;
  size_t steps = 0;
};

Gatherer::Gatherer(const std::shared_ptr<session::Context>& context, const Recipe& recipe)
    : context_(context),
      has_history_(recipe.temporal == Temporal::kHistory),
      gather_(context, GatherGraph(has_history_)),
      meter_(context, std::vector(recipe.layers.size(), kPack)),
      smoothing_graph_(std::make_shared<graph::CheckedModel>(SmoothingGraph())),
      smoothing_(context, smoothing_graph_) {
  for (const Recipe::Layer& layer : recipe.layers) {
    Sources sources{.motion = recipe.motion, .depth = recipe.depth};
    for (const auto& [role, position] : layer.inputs)
      sources.images[role] = recipe.inputs[position];
    const auto same = std::ranges::find(packers_, sources, &Packer::sources);
    packer_of_layer_.push_back(same != packers_.end() ? &*same
                                                      : &packers_.emplace_back(context, sources));
    is_hdr_.push_back(layer.is_hdr);
  }
}

uint64_t Gatherer::FrameBytes(const Extent& frame) const {
  const int64_t history = kPack.PixelBytes() + kShown.PixelBytes() + kUnder.PixelBytes();
  return frame.Area() * (is_hdr_.size() * (kPack.PixelBytes() + (has_history_ ? history : 0)) +
                         SharedPacks(has_history_) * kPack.PixelBytes() +
                         SharedTracks(has_history_) * kTrack.PixelBytes());
}

GridCost Gatherer::Cost(const Extent& frame, const TileGrid& grid) {
  GridCost cost = gather_.Cost(grid, GatherExtras(frame));
  for (Packer& packer : packers_) cost += packer.graph.Cost(grid, {{kControlCount}});
  cost.fixed_bytes += FrameBytes(frame) + meter_.Bytes(frame, frame);
  return cost;
}

bool Gatherer::Shrink(const Extent& frame, const TileGrid& grid) {
  Free();
  meter_.Shrink();
  for (Packer& packer : packers_) packer.graph.Shrink(grid, {{kControlCount}});
  return gather_.Shrink(grid, GatherExtras(frame));
}

void Gatherer::Free() {
  layers_.clear();
  packs_.clear();
  tracks_.clear();
}

void Gatherer::Allocate(const Extent& frame, const TileGrid& grid, runtime::CommandList& list) {
  Free();
  device::Device& device = context_->device();
  const auto image = [&](const Format& format) { return NewImage(device, format, frame); };
  const auto reading = [&] {
    return runtime::DeviceTensor{DType::kFloat32, {2}, device.Allocate(kReadingBytes)};
  };
  while (packs_.size() < SharedPacks(has_history_)) packs_.push_back(image(kPack));
  while (tracks_.size() < SharedTracks(has_history_)) tracks_.push_back(image(kTrack));
  while (layers_.size() < is_hdr_.size()) {
    Layer& layer = layers_.emplace_back(Layer{image(kPack)});
    if (!has_history_) continue;
    layer = {layer.gathered, {}, image(kPack), image(kShown), image(kUnder), reading()};
    for (const auto& buffer : {layer.history.buffer, layer.shown.buffer, layer.smoothed.buffer})
      Zero(*buffer);
  }
  controls_ = device.Allocate(sizeof(Controls));
  unexposed_ = reading();
  unexposed_.buffer->Write(0, device::BytesOf(GivenReading(1)));

  gather_.Allocate(grid, GatherExtras(frame), list);
  for (Packer& packer : packers_) packer.graph.Allocate(grid, {{kControlCount}}, list);
}

void Gatherer::Encode(const Frame& frame, const TileGrid& grid, runtime::CommandList& list,
                      const std::function<void(double fraction)>& progress) {
  const size_t others = has_history_ ? 1 : frame.earlier.size() + frame.later.size();
  Run run{frame, grid, list};
  run.progress = [&](double fraction) {
    progress((static_cast<double>(run.steps) + fraction) /
             static_cast<double>(others * layers_.size()));
  };
  run.controls.resets = has_history_ && frame.resets ? 1 : 0;
  for (size_t layer = 0; layer < layers_.size(); ++layer)
    has_history_ ? WithHistory(layer, run) : WithinWindow(layer, run);
}

void Gatherer::WithHistory(size_t layer, Run& run) {
  const Layer& own = layers_[layer];
  Pack(layer, run.frame, run.frame, packs_[0], tracks_[0], run);
  Expose(layer, packs_[0], run);
  Gather(layer, {packs_[0], tracks_[0]}, {own.history, tracks_[0], own.shown},
         {own.gathered, own.under}, run);
  Copy(own.gathered, own.history, run.list);
}

void Gatherer::WithinWindow(size_t layer, Run& run) {
  const Frame& frame = run.frame;
  // Each step changes their places, and the last one ends in the layer's.
  std::array packs = {layers_[layer].gathered, packs_[0]};
  if ((frame.earlier.size() + frame.later.size()) % 2 == 1) std::swap(packs[0], packs[1]);
  std::array tracks = {tracks_[0], tracks_[1]};
  Image spare = tracks_[2];
  Pack(layer, frame, frame, packs[0], tracks[0], run);
  Copy(tracks[0], tracks[1], run.list);
  Expose(layer, packs[0], run);
  // The two directions take turns, so that the mean stays that of the present.
  for (size_t i = 0; i < std::max(frame.earlier.size(), frame.later.size()); ++i) {
    for (const bool is_ahead : {false, true}) {
      const std::vector<Frame>& side = is_ahead ? frame.later : frame.earlier;
      if (i >= side.size()) continue;
      const Frame& nearer = i == 0 ? frame : side[i - 1];
      Image& track = tracks[is_ahead ? 1 : 0];
      run.controls.is_ahead = is_ahead ? 1 : 0;
      run.controls.nearness = 1 / static_cast<float>(i + 1);
      Pack(layer, side[i], is_ahead ? side[i] : nearer, packs_[1], tracks_[3], run);
      Gather(layer, {packs[0], track}, {packs_[1], tracks_[3]}, {packs[1], spare}, run);
      std::swap(packs[0], packs[1]);
      std::swap(track, spare);
    }
  }
}

void Gatherer::Pack(size_t layer, const Frame& frame, const Frame& mover, const Image& pack,
                    const Image& track, Run& run) {
  Packer& packer = *packer_of_layer_[layer];
  TiledGraph::Job job{.outputs = {pack, track}};
  for (const auto& [role, format] : packer.sources.images)
    job.inputs.push_back(*frame.ImageOf(layer, role));
  for (const auto& image : {mover.clues.motion, frame.clues.depth}) {
    if (image) job.inputs.push_back(*image);
  }
  run.controls.motion_scale = mover.clues.motion_scale;
  run.list.Write(controls_, device::BytesOf(run.controls));
  job.extras = [&](const auto&...) { return Tensors{ControlTensor()}; };
  packer.graph.Encode(job, run.grid, run.list);
}

void Gatherer::Expose(size_t layer, const Image& pack, Run& run) {
  Layer& own = layers_[layer];
  if (!is_hdr_[layer]) {
    own.reading = unexposed_;
  } else if (run.frame.exposure) {
    if (!run.given_exposure)
      run.given_exposure = meter_.Given(layer, *run.frame.exposure, run.list);
    own.reading = *run.given_exposure;
  } else {
    const auto whole = [&](const Rectangle& /*all*/) { return *AsTensor(pack); };
    own.reading = meter_.Measure(layer, pack.extent, pack.extent, whole, run.list);
    if (!has_history_) return;
    const std::array inputs = {ControlTensor(), own.smoothed, own.reading};
    compile::Signature signature{.outputs = smoothing_graph_->graph.outputs};
    for (const graph::ValueId id : smoothing_graph_->graph.inputs)
      signature.inputs.push_back({id, inputs.at(signature.inputs.size()).dims});
    runtime::DeviceValue output = own.reading = own.smoothed;
    smoothing_.Encode(signature, inputs, {&output, 1}, run.list);
  }
}

void Gatherer::Gather(size_t layer, const std::vector<Image>& inputs,
                      const std::vector<Image>& others, const std::vector<Image>& outputs,
                      Run& run) {
  Tensors extras = {ControlTensor(), layers_[layer].reading};
  for (const Image& image : others) extras.push_back(*AsTensor(image));
  gather_.Encode({inputs, outputs, [&](const auto&...) { return extras; }, run.progress}, run.grid,
                 run.list);
  ++run.steps;
}

std::vector<Dims> Gatherer::GatherExtras(const Extent& frame) const {
  std::vector<Dims> extras = {{kControlCount}, {2}, DimsOf(kPack, frame), DimsOf(kTrack, frame)};
  if (has_history_) extras.push_back(DimsOf(kShown, frame));
  return extras;
}

runtime::DeviceTensor Gatherer::ControlTensor() const {
  return {DType::kFloat32, {kControlCount}, controls_};
}

}  // namespace radeonml::filter
