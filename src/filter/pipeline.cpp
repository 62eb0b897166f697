#include "filter/pipeline.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "base/error.h"

namespace radeonml::filter {

Pipeline::Pipeline(std::shared_ptr<session::Context> context, const Network& network,
                   Formats formats)
    : context_(std::move(context)),
      scale_(network.geometry.scale),
      formats_(std::move(formats)),
      graph_(std::make_shared<graph::CheckedModel>(FrameGraph(network, formats_))),
      session_(context_, graph_, network.declared.bears_float16),
      commands_(context_->runtime()) {
  if (formats_.is_hdr) meter_.emplace(context_, formats_.inputs.at(Role::kColor));
}

GridCost Pipeline::Cost(const Extent& frame, const TileGrid& grid) {
  GridCost cost;
  try {
    for (const Extent& tile : grid.Extents()) {
      const session::MemoryNeed need = session_.Memory(SignatureOf(tile));
      cost.fixed_bytes = std::max<uint64_t>(cost.fixed_bytes, need.constant_bytes);
      cost.tile_bytes = std::max<uint64_t>(cost.tile_bytes, need.scratch_bytes);
    }
    if (meter_) cost.tile_bytes += meter_->Bytes(frame, grid.Largest());
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return {.tile_bytes = 2 * std::min<uint64_t>(context_->memory_bytes(), uint64_t{1} << 60U)};
  }
  cost.fixed_bytes += commands_.ReservedBytes();
  int64_t pixel_bytes = formats_.output.PixelBytes() * scale_ * scale_;
  for (const auto& [role, format] : formats_.inputs) pixel_bytes += format.PixelBytes();
  cost.tile_bytes += grid.Largest().Area() * pixel_bytes;
  return cost;
}

bool Pipeline::Shrink(const TileGrid& grid) {
  session_.Shrink();
  if (meter_) meter_->Shrink();
  return std::ranges::all_of(grid.Extents(), [&](const Extent& tile) {
    return session_.Memory(SignatureOf(tile)).unused_bytes == 0;
  });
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
    return session_.Memory(SignatureOf(tile)).scratch_bytes;
  };
  const compile::Signature hungriest = SignatureOf(std::ranges::max(grid.Extents(), {}, scratch));
  session_.Prepare(hungriest, /*in_place=*/false, commands_);
  schedules_ = session_.Schedules(hungriest);
}

void Pipeline::Run(const Frame& frame, const TileGrid& grid,
                   const runtime::Destination& destination) {
  frame.progress(0);
  commands_.Execute(destination, [&] {
    grid.Count() == 1 ? EncodeWhole(frame, destination.kind) : EncodeTiles(frame, grid);
  });
}

void Pipeline::EncodeWhole(const Frame& frame, runtime::Destination::Kind kind) {
  const Extent extent = frame.inputs.at(Role::kColor).extent;
  // A frame that only prepares is copied, so that later ones may have any layout.
  const auto in_place = [&](const Image& image) {
    return kind == runtime::Destination::Kind::kNowhere ? std::nullopt : AsTensor(image);
  };
  // A blocking frame that fails or is cancelled leaves the output as it was.
  std::optional<runtime::DeviceTensor> direct_output;
  if (!commands_.is_blocking()) direct_output = in_place(frame.output);
  std::vector<runtime::DeviceTensor> inputs;
  for (auto& [role, buffer] : inputs_) {
    const Image& image = frame.inputs.at(role);
    const std::optional<runtime::DeviceTensor> direct =
        in_place(Borrowed(image, context_->device()));
    inputs.push_back(direct ? *direct : buffer.Load(image, commands_));
    if (!direct) continue;
    direct->buffer->TakeContents();
    if (direct_output && Overlap(*direct->buffer, *direct_output->buffer)) direct_output.reset();
  }
  AddReading(frame, extent, [&](const Rectangle& /*whole*/) { return inputs.front(); }, inputs);
  Compute(extent, inputs, direct_output ? *direct_output : output_->Tensor(extent * scale_));
  frame.progress(1);
  if (direct_output) return;
  output_->Store(extent * scale_, {{}, extent * scale_}, frame.output, commands_);
}

void Pipeline::EncodeTiles(const Frame& frame, const TileGrid& grid) {
  // Later tiles read what earlier ones would write, and may yet fail, so results wait on the host.
  const bool must_wait = std::ranges::any_of(
      frame.inputs, [&](auto& input) { return MayShareMemory(input.second, frame.output); });
  if (must_wait && !commands_.is_blocking()) {
    Fail(Status::kBadParameter,
         "the frame runs in {} tiles, so only rmlRunFilter can write the output over an input",
         grid.Count());
  }
  Image held = Image::Dense(formats_.output, frame.output.extent);
  std::vector<std::byte> held_bytes(must_wait ? held.extent.height * held.row_stride : 0);
  held.host = held_bytes.data();

  const auto load = [&](Role role, const Rectangle& part) {
    return inputs_.at(role).Load(frame.inputs.at(role).Cropped(part), commands_);
  };
  std::vector<runtime::DeviceTensor> inputs(inputs_.size());
  AddReading(frame, grid.Largest(), std::bind_front(load, Role::kColor), inputs);
  for (int64_t i = 0; i < grid.Count(); ++i) {
    const auto [source, kept] = grid[i];
    for (auto input = inputs.begin(); const Role role : std::views::keys(inputs_)) {
      *input++ = load(role, source);
    }
    // Apart from their copies, all tiles of one size replay one recording.
    if (commands_.is_blocking()) commands_.Wait();
    Compute(source.extent, inputs, output_->Tensor(source.extent * scale_));
    frame.progress(static_cast<double>(i + 1) / static_cast<double>(grid.Count()));
    output_->Store(source.extent * scale_,
                   Rectangle{kept.corner - source.corner, kept.extent} * scale_,
                   (must_wait ? held : frame.output).Cropped(kept * scale_), commands_);
  }
  for (int64_t i = 0; must_wait && i < grid.Count(); ++i) {
    const Rectangle kept = grid[i].kept * scale_;
    output_->Forward(held.Cropped(kept), frame.output.Cropped(kept), commands_);
  }
}

void Pipeline::AddReading(const Frame& frame, const Extent& tile,
                          const std::function<runtime::DeviceTensor(const Rectangle&)>& load_color,
                          std::vector<runtime::DeviceTensor>& inputs) {
  if (!meter_) return;
  const Extent whole = frame.inputs.at(Role::kColor).extent;
  inputs.push_back(frame.exposure ? meter_->Given(*frame.exposure, commands_)
                                  : meter_->Measure(whole, tile, load_color, commands_));
}

void Pipeline::Compute(const Extent& tile, std::span<const runtime::DeviceTensor> inputs,
                       runtime::DeviceValue output) {
  session_.Encode(SignatureOf(tile), inputs, {&output, 1}, commands_);
  if (commands_.is_blocking()) commands_.Wait();
}

compile::Signature Pipeline::SignatureOf(const Extent& tile) const {
  compile::Signature signature{.outputs = graph_->graph.outputs};
  auto id = graph_->graph.inputs.begin();
  for (const auto& [role, format] : formats_.inputs) {
    signature.inputs.push_back({*id++, Dims{1, tile.height, tile.width, format.channels}});
  }
  if (meter_) signature.inputs.push_back({*id, Dims{2}});
  return signature;
}

}  // namespace radeonml::filter
