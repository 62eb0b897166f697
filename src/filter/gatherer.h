#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "filter/exposure.h"
#include "filter/recipe.h"
#include "filter/temporal_graphs.h"

namespace radeonml::filter {

/// Adds the samples of other frames to each layer of a frame, before that is denoised. A vector may
/// lead anywhere, so its images are whole frames on the device, even where its graphs run in tiles.
///
/// A history never changes places with another image, so every frame has the same commands.
class Gatherer {
 public:
  struct Layer {
    Image gathered;
    runtime::DeviceTensor reading;  ///< Of the exposure.

    // The rest are for a history.
    Image history;
    Image shown;  ///< The denoiser writes it.
    Image under;
    runtime::DeviceTensor smoothed;
  };

  Gatherer(const std::shared_ptr<session::Context>& context, const Recipe& recipe);

  const std::vector<Layer>& layers() const { return layers_; }
  /// Of its whole frames, which are part of the cost.
  uint64_t FrameBytes(const Extent& frame) const;
  /// These are as a `TiledGraph`'s. Allocating forgets the history.
  GridCost Cost(const Extent& frame, const TileGrid& grid);
  bool Shrink(const Extent& frame, const TileGrid& grid);
  void Allocate(const Extent& frame, const TileGrid& grid, runtime::CommandList& list);

  /// Fills in the layers.
  void Encode(const Frame& frame, const TileGrid& grid, runtime::CommandList& list,
              const std::function<void(double fraction)>& progress);

 private:
  struct Packer {
    Packer(const std::shared_ptr<session::Context>& context, const Sources& formats)
        : sources(formats), graph(context, PackGraph(formats)) {}

    Sources sources;
    TiledGraph graph;
  };
  struct Run;

  std::vector<Dims> GatherExtras(const Extent& frame) const;
  void Free();
  void WithHistory(size_t layer, Run& run);
  void WithinWindow(size_t layer, Run& run);
  /// Sets the controls, packs a layer of `frame`, and starts tracks from the motion of `mover`.
  void Pack(size_t layer, const Frame& frame, const Frame& mover, const Image& pack,
            const Image& track, Run& run);
  void Expose(size_t layer, const Image& pack, Run& run);
  void Gather(size_t layer, const std::vector<Image>& inputs, const std::vector<Image>& others,
              const std::vector<Image>& outputs, Run& run);
  runtime::DeviceTensor ControlTensor() const;

  std::shared_ptr<session::Context> context_;
  bool has_history_;
  std::vector<bool> is_hdr_;
  std::list<Packer> packers_;  ///< Layers of the same formats share one.
  std::vector<Packer*> packer_of_layer_;
  TiledGraph gather_;
  ExposureMeter meter_;
  std::shared_ptr<const graph::CheckedModel> smoothing_graph_;
  session::Session smoothing_;

  std::vector<Layer> layers_;
  /// What the layers take turns with.
  std::vector<Image> packs_;
  std::vector<Image> tracks_;
  std::shared_ptr<device::Buffer> controls_;
  runtime::DeviceTensor unexposed_;
};

}  // namespace radeonml::filter
