#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "filter/tile_buffer.h"
#include "filter/tile_grid.h"
#include "session/session.h"

namespace radeonml::filter {

using Tensors = std::vector<runtime::DeviceTensor>;

/// A graph from images to images, which runs on a frame tile by tile.
///
/// Its inputs are the tile of each image; if it blends, the tile of each output as it is so far; if
/// it is placed, a `PlaceInput`; and then any *extras*, which are the same for all tiles.
class TiledGraph {
 public:
  struct Port {
    Format format;
    bool is_own =
        false;  ///< Whether it is the filter's own image, which lies densely on the device.
  };

  struct Blueprint {
    graph::CheckedModel graph;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    int64_t scale = 1;
    bool blends = false;
    bool is_placed = false;
    codegen::Tolerance bears;
  };

  /// Brings a part of an input to the device.
  using Load = std::function<runtime::DeviceTensor(size_t input, const Rectangle&)>;

  struct Job {
    std::vector<Image> inputs;
    std::vector<Image> outputs;
    /// It may look at the inputs, in parts that are no larger than `tile`.
    std::function<Tensors(const Extent& tile, const Load&)> extras;
    std::function<void(double fraction)> progress = [](double /*fraction*/) {};
    /// The part of the outputs to write. The grid starts at `origin`, and covers its surroundings.
    std::optional<Rectangle> region;
    Point origin;
  };

  TiledGraph(const std::shared_ptr<session::Context>& context, Blueprint blueprint);

  /// Those of the kernels, once it is allocated.
  const std::set<std::string>& schedules() const { return schedules_; }

  // These three take the shapes of the extras.

  /// It allocates nothing.
  GridCost Cost(const TileGrid& grid, const std::vector<Dims>& extras);
  /// Frees the memory of earlier frames. Returns false if weights would be left that are packed for
  /// other tiles than these.
  bool Shrink(const TileGrid& grid, const std::vector<Dims>& extras);
  void Allocate(const TileGrid& grid, const std::vector<Dims>& extras, runtime::CommandList& list);

  void Encode(const Job& job, const TileGrid& grid, runtime::CommandList& list);

 private:
  using Buffers = std::vector<std::optional<TileBuffer>>;

  compile::Signature SignatureOf(const Extent& tile, const std::vector<Dims>& extras) const;
  /// For a whole frame in one tile, whose images need no copy if they are dense tensors.
  void EncodeWhole(const Job& job, const Tile& tile, runtime::CommandList& list);
  void EncodeTiles(const Job& job, const TileGrid& grid, runtime::CommandList& list);
  /// `targets` are the region of each output.
  void EncodePieces(const Job& job, const TileGrid& grid, std::span<const Piece> pieces,
                    const std::vector<Image>& targets, runtime::CommandList& list);
  void AddPlace(const Tile& tile, Tensors& inputs, runtime::CommandList& list) const;
  void Compute(const Extent& tile, Tensors inputs, const Tensors& extras, const Tensors& outputs,
               runtime::CommandList& list);

  std::shared_ptr<session::Context> context_;
  std::shared_ptr<const graph::CheckedModel> graph_;
  Blueprint blueprint_;  ///< Without its graph.
  session::Session session_;
  std::set<std::string> schedules_;
  /// The filter's own images have none unless there are several tiles.
  Buffers inputs_;
  Buffers outputs_;
  Buffers written_;  ///< What earlier tiles have left in the outputs, for blending.
  std::shared_ptr<device::Buffer> place_;
};

}  // namespace radeonml::filter
