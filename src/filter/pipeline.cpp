#include "filter/pipeline.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "filter/frame_graph.h"

namespace radeonml::filter {
namespace {

bool WritesOverAnInput(const Frame& frame) {
  return std::ranges::any_of(frame.layers, [&](const Frame::Layer& layer) {
    return std::ranges::any_of(
        frame.inputs, [&](const Image& input) { return MayShareMemory(input, layer.output); });
  });
}

}  // namespace

Pipeline::Pipeline(std::shared_ptr<session::Context> context, Recipe recipe)
    : context_(std::move(context)),
      recipe_(std::move(recipe)),
      scale_(recipe_.layers.front().network->geometry.scale),
      graph_(std::make_shared<graph::CheckedModel>(FrameGraph(recipe_))),
      session_(context_, graph_, recipe_.layers.front().network->declared.bears_float16),
      commands_(context_->runtime()) {
  std::vector<Format> exposed;
  for (const Recipe::Layer& layer : recipe_.layers) {
    if (recipe_.IsExposed(layer)) exposed.push_back(recipe_.ColorOf(layer));
  }
  if (!exposed.empty()) meter_.emplace(context_, std::move(exposed));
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
  int64_t pixel_bytes = 0;
  for (const Format& format : recipe_.inputs) pixel_bytes += format.PixelBytes();
  for (const Recipe::Layer& layer : recipe_.layers)
    pixel_bytes += layer.output.PixelBytes() * scale_ * scale_;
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
  outputs_.clear();
  for (const Format& format : recipe_.inputs)
    inputs_.emplace_back(*context_, format, grid.Largest());
  for (const Recipe::Layer& layer : recipe_.layers)
    outputs_.emplace_back(*context_, layer.output, grid.Largest() * scale_);
  // The hungriest goes first, since scratch memory that grows is held twice for a moment.
  const auto scratch = [&](const Extent& tile) {
    return session_.Memory(SignatureOf(tile)).scratch_bytes;
  };
  const compile::Signature hungriest = SignatureOf(std::ranges::max(grid.Extents(), {}, scratch));
  session_.Prepare(hungriest, /*in_place=*/false, commands_);
  schedules_ = session_.Schedules(hungriest);
}

void Pipeline::Run(const Frame& frame, const TileGrid& grid, const Point& origin,
                   const runtime::Destination& destination) {
  frame.progress(0);
  commands_.Execute(destination, [&] {
    const bool is_whole = grid.Count() == 1 && !frame.region;
    is_whole ? EncodeWhole(frame, destination.kind) : EncodeTiles(frame, grid, origin);
  });
}

void Pipeline::EncodeWhole(const Frame& frame, runtime::Destination::Kind kind) {
  const Extent extent = frame.extent();
  // A frame that only prepares is copied, so that later ones may have any layout.
  const auto in_place = [&](const Image& image) {
    return kind == runtime::Destination::Kind::kNowhere ? std::nullopt : AsTensor(image);
  };
  Tensors inputs;
  for (const Image& image : frame.inputs) {
    const auto direct = in_place(Borrowed(image, context_->device()));
    if (direct) direct->buffer->TakeContents();
    inputs.push_back(direct ? *direct : inputs_[inputs.size()].Load(image, commands_));
  }
  Tensors outputs;
  std::vector<size_t> copied;
  for (const Frame::Layer& layer : frame.layers) {
    // A blocking frame that fails or is cancelled leaves the outputs as they were.
    const auto direct = commands_.is_blocking() ? std::nullopt : in_place(layer.output);
    const auto overlaps = [&](const runtime::DeviceTensor& other) {
      return Overlap(*other.buffer, *direct->buffer);
    };
    if (direct && std::ranges::none_of(inputs, overlaps) &&
        std::ranges::none_of(outputs, overlaps)) {
      outputs.push_back(*direct);
    } else {
      copied.push_back(outputs.size());
      outputs.push_back(outputs_[copied.back()].Tensor(extent * scale_));
    }
  }
  AddReadings(
      frame, extent, [&](size_t input, const Rectangle& /*whole*/) { return inputs[input]; },
      inputs);
  Compute(extent, inputs, outputs);
  frame.progress(1);
  for (const size_t i : copied) {
    outputs_[i].Store(extent * scale_, {{}, extent * scale_}, frame.layers[i].output, commands_);
  }
}

void Pipeline::EncodeTiles(const Frame& frame, const TileGrid& grid, const Point& origin) {
  // Later tiles read what earlier ones would write, and may yet fail, so results wait on the host.
  const bool must_wait = grid.Count() > 1 && WritesOverAnInput(frame);
  if (must_wait && !commands_.is_blocking()) {
    Fail(Status::kBadParameter,
         "the frame runs in {} tiles, so only rmlRunFilter can write the output over an input",
         grid.Count());
  }
  const Rectangle region = frame.region.value_or(Rectangle{{}, frame.extent()});
  // The region of each output, and where its tiles go at first.
  std::vector<Image> targets;
  std::vector<Image> held;
  std::vector<std::vector<std::byte>> held_bytes;
  for (const Frame::Layer& layer : frame.layers) {
    targets.push_back(layer.output.Cropped(region * scale_));
    if (!must_wait) continue;
    Image& image = held.emplace_back(Image::Dense(layer.output.format, region.extent * scale_));
    image.host = held_bytes.emplace_back(image.extent.height * image.row_stride).data();
  }
  const auto kept_of = [&](const Tile& tile) {
    return Intersection({origin + tile.kept.corner, tile.kept.extent}, region);
  };
  const auto within = [&](const Rectangle& part, const Point& corner) {
    return Rectangle{part.corner - corner, part.extent} * scale_;
  };

  const Load load = [&](size_t input, const Rectangle& part) {
    return inputs_[input].Load(frame.inputs[input].Cropped(part), commands_);
  };
  Tensors inputs(inputs_.size());
  AddReadings(frame, grid.Largest(), load, inputs);
  for (int64_t t = 0; t < grid.Count(); ++t) {
    const Rectangle source = {origin + grid[t].source.corner, grid[t].source.extent};
    const Rectangle kept = kept_of(grid[t]);
    const bool is_needed = kept.extent.Area() > 0;
    if (is_needed) {
      for (size_t i = 0; i < inputs_.size(); ++i) inputs[i] = load(i, source);
      Tensors outputs;
      for (const TileBuffer& buffer : outputs_)
        outputs.push_back(buffer.Tensor(source.extent * scale_));
      // Apart from their copies, all tiles of one size replay one recording.
      if (commands_.is_blocking()) commands_.Wait();
      Compute(source.extent, inputs, outputs);
    }
    frame.progress(static_cast<double>(t + 1) / static_cast<double>(grid.Count()));
    for (size_t i = 0; is_needed && i < outputs_.size(); ++i) {
      outputs_[i].Store(source.extent * scale_, within(kept, source.corner),
                        (must_wait ? held : targets)[i].Cropped(within(kept, region.corner)),
                        commands_);
    }
  }
  for (int64_t t = 0; must_wait && t < grid.Count(); ++t) {
    const Rectangle kept = within(kept_of(grid[t]), region.corner);
    for (size_t i = 0; kept.extent.Area() > 0 && i < outputs_.size(); ++i)
      outputs_[i].Forward(held[i].Cropped(kept), targets[i].Cropped(kept), commands_);
  }
}

void Pipeline::AddReadings(const Frame& frame, const Extent& tile, const Load& load,
                           Tensors& inputs) {
  std::optional<runtime::DeviceTensor> given;
  size_t image = 0;
  for (const Recipe::Layer& layer : recipe_.layers) {
    if (!recipe_.IsExposed(layer)) continue;
    if (layer.is_hdr && !frame.exposure) {
      const auto color = std::bind_front(load, layer.inputs.at(Role::kColor));
      inputs.push_back(meter_->Measure(image, frame.extent(), tile, color, commands_));
    } else {
      if (!given) given = meter_->Given(image, frame.exposure.value_or(1), commands_);
      inputs.push_back(*given);
    }
    ++image;
  }
}

void Pipeline::Compute(const Extent& tile, const Tensors& inputs, const Tensors& outputs) {
  std::vector<runtime::DeviceValue> values(outputs.begin(), outputs.end());
  session_.Encode(SignatureOf(tile), inputs, values, commands_);
  if (commands_.is_blocking()) commands_.Wait();
}

compile::Signature Pipeline::SignatureOf(const Extent& tile) const {
  compile::Signature signature{.outputs = graph_->graph.outputs};
  for (const graph::ValueId id : graph_->graph.inputs) {
    const size_t i = signature.inputs.size();
    const bool is_image = i < recipe_.inputs.size();
    signature.inputs.push_back(
        {id, is_image ? Dims{1, tile.height, tile.width, recipe_.inputs[i].channels} : Dims{2}});
  }
  return signature;
}

}  // namespace radeonml::filter
