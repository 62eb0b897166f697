#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "filter/exposure.h"
#include "filter/recipe.h"
#include "filter/tile_buffer.h"
#include "filter/tile_grid.h"
#include "session/session.h"

namespace radeonml::filter {

/// All that a filter holds on the device for the frames of one recipe.
class Pipeline {
 public:
  Pipeline(std::shared_ptr<session::Context> context, Recipe recipe);

  const Recipe& recipe() const { return recipe_; }
  /// Those of the networks' kernels, once it is allocated.
  const std::set<std::string>& schedules() const { return schedules_; }
  /// It allocates nothing. A tile that no buffer can hold costs more than the device has.
  GridCost Cost(const Extent& frame, const TileGrid& grid);
  /// Frees the memory of earlier frames. Returns false if weights would be left that are packed for
  /// other tiles than these.
  bool Shrink(const TileGrid& grid);
  void Allocate(const TileGrid& grid);
  /// The grid starts at `origin` in the frame, and covers the surroundings of its region.
  void Run(const Frame& frame, const TileGrid& grid, const Point& origin,
           const runtime::Destination& destination);

 private:
  using Tensors = std::vector<runtime::DeviceTensor>;
  using Load = std::function<runtime::DeviceTensor(size_t input, const Rectangle&)>;

  compile::Signature SignatureOf(const Extent& tile) const;
  /// For a whole frame in one tile, whose images need no copy if they are dense tensors.
  void EncodeWhole(const Frame& frame, runtime::Destination::Kind kind);
  void EncodeTiles(const Frame& frame, const TileGrid& grid, const Point& origin);
  /// Adds the readings of the exposed layers to the graph's inputs.
  void AddReadings(const Frame& frame, const Extent& tile, const Load& load, Tensors& inputs);
  void Compute(const Extent& tile, const Tensors& inputs, const Tensors& outputs);

  std::shared_ptr<session::Context> context_;
  Recipe recipe_;
  int64_t scale_;
  std::shared_ptr<const graph::CheckedModel> graph_;
  session::Session session_;
  runtime::CommandList commands_;
  std::set<std::string> schedules_;
  std::optional<ExposureMeter> meter_;
  std::vector<TileBuffer> inputs_;
  std::vector<TileBuffer> outputs_;
};

}  // namespace radeonml::filter
