#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "filter/image.h"
#include "filter/ports.h"

namespace radeonml::filter {

/// Names the layers that add up to another.
struct Sum {
  size_t whole = 0;  ///< That layer, which comes before them.
  uint64_t id = 0;

  auto operator<=>(const Sum&) const = default;
};

/// Images of one size that are filtered together.
struct Frame {
  struct Layer {
    std::map<Role, size_t> inputs;  ///< Positions among the frame's, which layers may share.
    Image output;
    std::optional<Sum> part_of;
  };

  /// What a temporal filter needs besides.
  struct Clues {
    std::optional<Image> motion;
    std::optional<Image> depth;
    std::array<float, 2> motion_scale = {1, 1};
  };

  const Extent& extent() const { return inputs[layers.front().inputs.at(Role::kColor)].extent; }
  std::optional<Image> ImageOf(size_t layer, Role role) const {
    const auto found = layers[layer].inputs.find(role);
    return found == layers[layer].inputs.end() ? std::nullopt
                                               : std::optional(inputs[found->second]);
  }

  std::vector<Image> inputs;
  std::vector<Layer> layers;  ///< At least one.
  std::optional<Rectangle> region;
  std::optional<double> exposure;
  /// Throws to stop the run.
  std::function<void(double fraction)> progress;

  Clues clues;
  bool resets = false;
  /// Its neighbours in time, the nearest first. Their layers have no outputs.
  std::vector<Frame> earlier;
  std::vector<Frame> later;
};

}  // namespace radeonml::filter
