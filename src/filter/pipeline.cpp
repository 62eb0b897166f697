#include "filter/pipeline.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"

namespace radeonml::filter {

Pipeline::Pipeline(std::shared_ptr<runtime::Context> context, const Network& network,
                   Formats formats)
    : context_(std::move(context)),
      scale_(network.geometry.scale),
      formats_(std::move(formats)),
      graph_(std::make_shared<import::CheckedModel>(FrameGraph(network, formats_))),
      executor_(context_, graph_, network.bears_float16) {
  if (formats_.is_hdr) meter_.emplace(context_, formats_.inputs.at(Role::kColor));
}

GridCost Pipeline::Cost(const Extent& frame, const TileGrid& grid) {
  GridCost cost;
  try {
    for (const Extent& tile : grid.Extents()) {
      const runtime::MemoryNeed need = executor_.Memory(SignatureOf(tile));
      cost.fixed_bytes = std::max<uint64_t>(cost.fixed_bytes, need.constant_bytes);
      cost.tile_bytes = std::max<uint64_t>(cost.tile_bytes, need.scratch_bytes);
    }
    if (meter_) cost.tile_bytes += meter_->Bytes(frame, grid.Largest());
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return {.tile_bytes = 2 * std::min<uint64_t>(context_->memory_bytes(), uint64_t{1} << 60U)};
  }
  int64_t pixel_bytes = formats_.output.PixelBytes() * scale_ * scale_;
  for (const auto& [role, format] : formats_.inputs) pixel_bytes += format.PixelBytes();
  cost.tile_bytes += grid.Largest().Area() * pixel_bytes;
  return cost;
}

void Pipeline::Allocate(const TileGrid& grid) {
  inputs_.clear();
  output_.reset();
  for (const auto& [role, format] : formats_.inputs) {
    inputs_.try_emplace(role, *context_, format, grid.Largest());
  }
  output_.emplace(*context_, formats_.output, grid.Largest() * scale_);
  // The hungriest goes first, since scratch memory that grows is held twice for a moment.
  const auto scratch = [&](const Extent& tile) {
    return executor_.Memory(SignatureOf(tile)).scratch_bytes;
  };
  schedules_ = executor_.Schedules(SignatureOf(std::ranges::max(grid.Extents(), {}, scratch)));
}

void Pipeline::Run(const Frame& frame, const TileGrid& grid) {
  frame.progress(0);
  std::optional<runtime::DeviceTensor> reading;
  if (meter_) {
    reading = frame.exposure ? meter_->Given(*frame.exposure, frame.sink)
                             : meter_->Measure(frame.inputs.at(Role::kColor), grid.Largest(),
                                               inputs_.at(Role::kColor), frame.sink);
  }
  const bool has_color = meter_ && !frame.exposure && grid.Count() == 1;

  // Later tiles read what earlier ones would write, and may yet fail, so results wait on the host.
  const bool must_wait = grid.Count() > 1 && std::ranges::any_of(frame.inputs, [&](auto& input) {
                           return MayShareMemory(input.second, frame.output);
                         });
  if (must_wait && frame.sink.script != nullptr) {
    Fail(Status::kBadParameter,
         "the frame runs in {} tiles, so only rmlRunFilter can write the output over an input",
         grid.Count());
  }
  Image held = Image::Dense(formats_.output, frame.output.extent);
  std::vector<std::byte> held_bytes(must_wait ? held.extent.height * held.row_stride : 0);
  held.host = held_bytes.data();

  for (int64_t i = 0; i < grid.Count(); ++i) {
    const auto [source, kept] = grid[i];
    Compute(frame, source, reading, has_color);
    frame.progress(static_cast<double>(i + 1) / static_cast<double>(grid.Count()));
    output_->Store(source.extent * scale_,
                   Rectangle{kept.corner - source.corner, kept.extent} * scale_,
                   (must_wait ? held : frame.output).Cropped(kept * scale_), frame.sink);
  }
  for (int64_t i = 0; must_wait && i < grid.Count(); ++i) {
    const Rectangle kept = grid[i].kept * scale_;
    output_->Forward(held.Cropped(kept), frame.output.Cropped(kept));
  }
}

void Pipeline::Compute(const Frame& frame, const Rectangle& source,
                       const std::optional<runtime::DeviceTensor>& reading, bool has_color) {
  std::vector<runtime::DeviceTensor> inputs;
  inputs.reserve(inputs_.size() + 1);
  for (auto& [role, buffer] : inputs_) {
    inputs.push_back(has_color && role == Role::kColor
                         ? buffer.Tensor(source.extent)
                         : buffer.Load(frame.inputs.at(role).Cropped(source), frame.sink));
  }
  if (reading) inputs.push_back(*reading);
  frame.sink.Run(executor_, SignatureOf(source.extent), inputs,
                 output_->Tensor(source.extent * scale_));
}

runtime::Signature Pipeline::SignatureOf(const Extent& tile) const {
  runtime::Signature signature{.outputs = graph_->graph.outputs};
  auto id = graph_->graph.inputs.begin();
  for (const auto& [role, format] : formats_.inputs) {
    signature.inputs.push_back({*id++, Dims{1, tile.height, tile.width, format.channels}});
  }
  if (meter_) signature.inputs.push_back({*id, Dims{2}});
  return signature;
}

}  // namespace radeonml::filter
