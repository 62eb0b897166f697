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
#include "runtime/executor.h"

namespace radeonml::filter {

struct Frame {
  std::map<Role, Image> inputs;
  Image output;
  std::optional<double> exposure;
  /// Throws to stop the run.
  std::function<void(double fraction)> progress;
  Sink sink;
};

/// All that a filter holds on the device for frames of one set of formats.
class Pipeline {
 public:
  Pipeline(std::shared_ptr<runtime::Context> context, const Network& network, Formats formats);

  const Formats& formats() const { return formats_; }
  /// Those of the network's kernels, once it is allocated.
  const std::set<std::string>& schedules() const { return schedules_; }
  /// It allocates nothing. A tile that no buffer can hold costs more than the device has.
  GridCost Cost(const Extent& frame, const TileGrid& grid);
  void Allocate(const TileGrid& grid);
  void Run(const Frame& frame, const TileGrid& grid);

 private:
  runtime::Signature SignatureOf(const Extent& tile) const;
  /// Leaves the result in `output_`.
  void Compute(const Frame& frame, const Rectangle& source,
               const std::optional<runtime::DeviceTensor>& reading, bool has_color);

  std::shared_ptr<runtime::Context> context_;
  int64_t scale_;
  Formats formats_;
  std::shared_ptr<const import::CheckedModel> graph_;
  runtime::Executor executor_;
  std::set<std::string> schedules_;
  std::optional<ExposureMeter> meter_;
  std::map<Role, TileBuffer> inputs_;
  std::optional<TileBuffer> output_;
};

}  // namespace radeonml::filter
