#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "filter/exposure.h"
#include "filter/gatherer.h"
#include "filter/recipe.h"
#include "filter/tiled_graph.h"

namespace radeonml::filter {

/// All that a filter holds on the device for the frames of one recipe.
class Pipeline {
 public:
  Pipeline(std::shared_ptr<session::Context> context, Recipe recipe);

  const Recipe& recipe() const { return recipe_; }
  /// Those of the networks' kernels, once it is allocated.
  const std::set<std::string>& schedules() const { return graph_.schedules(); }
  /// The part of any cost that holds whole frames, for a temporal filter.
  uint64_t FrameBytes(const Extent& frame) const {
    return gatherer_ ? gatherer_->FrameBytes(frame) : 0;
  }
  /// It allocates nothing. A tile that no buffer can hold costs more than the device has.
  GridCost Cost(const Extent& frame, const TileGrid& grid);
  /// Frees the memory of earlier frames. Returns false if weights would be left that are packed for
  /// other tiles than these.
  bool Shrink(const Extent& frame, const TileGrid& grid);
  void Allocate(const Extent& frame, const TileGrid& grid);
  /// The grid starts at `origin` in the frame, and covers the surroundings of its region.
  void Run(Frame frame, const TileGrid& grid, const Point& origin,
           const runtime::Destination& destination);

 private:
  /// Those of the exposed layers.
  Tensors Readings(const Frame& frame, const Extent& tile, const TiledGraph::Load& load);
  /// Gathers other frames, and has the job denoise the result.
  void Gather(const Frame& frame, const TileGrid& grid, TiledGraph::Job& job);

  std::shared_ptr<session::Context> context_;
  Recipe recipe_;
  TiledGraph graph_;
  std::vector<Dims> reading_shapes_;
  runtime::CommandList commands_;
  std::optional<ExposureMeter> meter_;
  std::optional<Gatherer> gatherer_;  ///< It has a meter of its own.
  /// Whether a frame has stopped part of the way, which may have left half of a history.
  bool was_interrupted_ = false;
};

}  // namespace radeonml::filter
