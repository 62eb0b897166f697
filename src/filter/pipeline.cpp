#include "filter/pipeline.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "filter/frame_graph.h"

namespace radeonml::filter {

Pipeline::Pipeline(std::shared_ptr<session::Context> context, Recipe recipe)
    : context_(std::move(context)),
      recipe_(std::move(recipe)),
      graph_(context_, FrameGraph(recipe_)),
      commands_(context_->runtime()) {
  std::vector<Format> exposed;
  for (const Recipe::Layer& layer : recipe_.layers) {
    if (recipe_.IsExposed(layer)) exposed.push_back(recipe_.ColorOf(layer));
  }
  reading_shapes_.assign(exposed.size(), Dims{2});
  if (recipe_.temporal != Temporal::kNone) {
    gatherer_.emplace(context_, recipe_);
  } else if (!exposed.empty()) {
    meter_.emplace(context_, std::move(exposed));
  }
}

GridCost Pipeline::Cost(const Extent& frame, const TileGrid& grid) {
  try {
    GridCost cost = graph_.Cost(grid, reading_shapes_);
    if (meter_) cost.tile_bytes += meter_->Bytes(frame, grid.Largest());
    if (gatherer_) cost += gatherer_->Cost(frame, grid);
    cost.fixed_bytes += commands_.ReservedBytes();
    return cost;
  } catch (const Error& error) {
    if (error.status() != Status::kOutOfMemory) throw;
    return {.tile_bytes = 2 * std::min<uint64_t>(context_->memory_bytes(), uint64_t{1} << 60U)};
  }
}

bool Pipeline::Shrink(const Extent& frame, const TileGrid& grid) {
  if (meter_) meter_->Shrink();
  return graph_.Shrink(grid, reading_shapes_) && (!gatherer_ || gatherer_->Shrink(frame, grid));
}

void Pipeline::Allocate(const Extent& frame, const TileGrid& grid) {
  if (gatherer_) gatherer_->Allocate(frame, grid, commands_);
  graph_.Allocate(grid, reading_shapes_, commands_);
  was_interrupted_ = false;
}

void Pipeline::Run(Frame frame, const TileGrid& grid, const Point& origin,
                   const runtime::Destination& destination) {
  TiledGraph::Job job{.progress = frame.progress, .region = frame.region, .origin = origin};
  for (const Frame::Layer& layer : frame.layers) job.outputs.push_back(layer.output);
  frame.resets |= was_interrupted_;
  frame.progress(0);
  const bool runs = destination.kind != runtime::Destination::Kind::kNowhere;
  was_interrupted_ |= destination.kind == runtime::Destination::Kind::kBlocking;
  commands_.Execute(destination, [&] {
    if (gatherer_) {
      Gather(frame, grid, job);
    } else {
      job.inputs = frame.inputs;
      job.extras = std::bind_front(&Pipeline::Readings, this, std::cref(frame));
    }
    graph_.Encode(job, grid, commands_);
  });
  if (runs) was_interrupted_ = false;
}

Tensors Pipeline::Readings(const Frame& frame, const Extent& tile, const TiledGraph::Load& load) {
  Tensors readings;
  std::optional<runtime::DeviceTensor> given;
  for (const Recipe::Layer& layer : recipe_.layers) {
    if (!recipe_.IsExposed(layer)) continue;
    const size_t image = readings.size();
    if (layer.is_hdr && !frame.exposure) {
      const auto color = std::bind_front(load, layer.inputs.at(Role::kColor));
      readings.push_back(meter_->Measure(image, frame.extent(), tile, color, commands_));
    } else {
      if (!given) given = meter_->Given(image, frame.exposure.value_or(1), commands_);
      readings.push_back(*given);
    }
  }
  return readings;
}

void Pipeline::Gather(const Frame& frame, const TileGrid& grid, TiledGraph::Job& job) {
  // Gathering one frame takes about this part of the time that denoising does.
  constexpr double kEach = 0.25;
  const bool has_history = recipe_.temporal == Temporal::kHistory;
  const double time =
      kEach * static_cast<double>(has_history ? 1 : frame.earlier.size() + frame.later.size());
  gatherer_->Encode(frame, grid, commands_,
                    [&](double fraction) { frame.progress(time * fraction / (time + 1)); });
  job.progress = [&frame, time](double fraction) {
    frame.progress((time + fraction) / (time + 1));
  };

  Tensors readings;
  for (size_t i = 0; const Gatherer::Layer& layer : gatherer_->layers()) {
    if (recipe_.IsExposed(recipe_.layers[i])) readings.push_back(layer.reading);
    job.inputs.push_back(*frame.ImageOf(i++, Role::kColor));
    job.inputs.push_back(layer.gathered);
    if (!has_history) continue;
    job.inputs.push_back(layer.under);
    job.outputs.push_back(layer.shown);
  }
  job.extras = [readings](const auto&...) { return readings; };
}

}  // namespace radeonml::filter
