#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "filter/pipeline.h"

namespace radeonml::filter {

/// Runs networks on frames of any size and format. It serves one thread at a time.
class Filter {
 public:
  Filter(std::shared_ptr<session::Context> context, Networks networks, const Options& options);

  session::Context& context() const { return *context_; }
  const Options& options() const { return options_; }
  /// Whether it has a network for each set of guides.
  bool chooses_by_guides() const {
    return !networks_.has_own() && options_.content == Content::kColor;
  }
  /// The one that took the last frame's colour, or that a frame with both guides would take.
  NetworkPointer network();
  /// That network's, together with what the other networks add; or that of blended tiles.
  int64_t Overlap();
  /// Of the last frame, or 0.
  int64_t tile_count() const { return layout_ ? layout_->grid.Count() : 0; }
  uint64_t device_bytes() const { return layout_ ? layout_->bytes : 0; }
  std::set<std::string> schedules() const {
    return layout_ ? pipeline_->schedules() : std::set<std::string>();
  }

  /// Allocates nothing on the device, unless a size or a format differs from the last frame's. If
  /// a network overflows float16, a frame that is waited for runs again in float32, as do all
  /// later ones.
  void Run(const Frame& frame, const runtime::Destination& destination = {});

 private:
  struct Layout {
    Extent frame;
    Extent covered;  ///< By the grid.
    TileGrid grid;
    uint64_t bytes;
  };

  void RunOnce(Frame frame, const runtime::Destination& destination);
  Layout LayOut(const Extent& frame, const Extent& covered, const Geometry& geometry);

  std::shared_ptr<session::Context> context_;
  Networks networks_;
  Options options_;
  std::optional<Pipeline> pipeline_;
  std::optional<Layout> layout_;
};

}  // namespace radeonml::filter
