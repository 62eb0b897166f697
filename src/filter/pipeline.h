#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "filter/exposure.h"
#include "filter/frame_graph.h"
#include "filter/tile_buffer.h"
#include "filter/tile_grid.h"
#include "session/session.h"

namespace radeonml::filter {

struct Frame {
  std::map<Role, Image> inputs;
  Image output;
  std::optional<double> exposure;
  /// Throws to stop the run.
  std::function<void(double fraction)> progress;
};

/// All that a filter holds on the device for frames of one set of formats.
class Pipeline {
 public:
  Pipeline(std::shared_ptr<session::Context> context, const Network& network, Formats formats);

  const Formats& formats() const { return formats_; }
  /// Those of the network's kernels, once it is allocated.
  const std::set<std::string>& schedules() const { return schedules_; }
  /// It allocates nothing. A tile that no buffer can hold costs more than the device has.
  GridCost Cost(const Extent& frame, const TileGrid& grid);
  /// Frees the memory of earlier frames. Returns false if weights would be left that are packed for
  /// other tiles than these.
  bool Shrink(const TileGrid& grid);
  void Allocate(const TileGrid& grid);
  void Run(const Frame& frame, const TileGrid& grid, const runtime::Destination& destination);

 private:
  compile::Signature SignatureOf(const Extent& tile) const;
  /// For a frame of one tile, whose images need no copy if they are dense tensors.
  void EncodeWhole(const Frame& frame, runtime::Destination::Kind kind);
  void EncodeTiles(const Frame& frame, const TileGrid& grid);
  /// Adds the exposure's reading to the graph's inputs, if it takes one.
  void AddReading(const Frame& frame, const Extent& tile,
                  const std::function<runtime::DeviceTensor(const Rectangle&)>& load_color,
                  std::vector<runtime::DeviceTensor>& inputs);
  void Compute(const Extent& tile, std::span<const runtime::DeviceTensor> inputs,
               runtime::DeviceValue output);

  std::shared_ptr<session::Context> context_;
  int64_t scale_;
  Formats formats_;
  std::shared_ptr<const graph::CheckedModel> graph_;
  session::Session session_;
  runtime::CommandList commands_;
  std::set<std::string> schedules_;
  std::optional<ExposureMeter> meter_;
  std::map<Role, TileBuffer> inputs_;
  std::optional<TileBuffer> output_;
};

}  // namespace radeonml::filter
