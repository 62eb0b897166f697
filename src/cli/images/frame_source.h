// Reading a frame: its layers, and the guides of each.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "cli/commands.h"
#include "cli/images/conversion.h"
#include "cli/images/image_file.h"
#include "cli/images/sequence.h"
#include "cli/output.h"

namespace radeonml::cli {

/// The layers that one call filters: those that have the same guides, view and window.
struct Batch {
  std::map<Guide, Layer> guide_layers;
  std::vector<Layer> layers;
  std::deque<Conversion> colors;  ///< One for each layer.
  /// A temporal denoiser's always have a motion of two floats and a depth of one, which may be 0.
  std::map<Guide, Picture> guides;
  /// What the renderer's motion is multiplied by, as far as its name tells.
  std::array<float, 2> motion_scale = {1, 1};
};

struct FrameSource {
  std::unique_ptr<ImageFile> file;
  std::deque<Batch> batches;
  Json record = Json::object();  ///< Says what was read.
  Notes notes;
};

FrameSource ReadFrame(const FrameFiles& files, const FilterOptions& options,
                      const rml_filter_info& model);

/// A batch as the library takes it, without outputs. Its layers are in the batch's order.
class BatchView {
 public:
  explicit BatchView(Batch& batch);
  BatchView(const BatchView&) = delete;
  BatchView& operator=(const BatchView&) = delete;

  /// Has the first of `layers` as its own, and points to the others.
  rml_frame Frame() const;

  std::vector<rml_layer> layers;

 private:
  std::vector<rml_image> colors_;
  std::map<Guide, rml_image> guides_;
};

}  // namespace radeonml::cli
