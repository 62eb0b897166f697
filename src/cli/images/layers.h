// The layers and views that the names of an OpenEXR file's channels spell.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace radeonml::cli {

struct Layer {
  std::string name;  ///< Empty for plain R, G and B.
  int part = 0;
  std::vector<std::string> channels;  ///< Grey or RGB, and then any alpha.
  std::string view;                   ///< An eye, or a TIFF's page. Empty if it names none.
  std::string stem;                   ///< The name without the view.
  bool has_chroma = false;            ///< Its channels are Y, RY and BY in place of RGB.

  bool operator==(const Layer&) const = default;
};

struct PartNames {
  int index = 0;
  std::string name;
  std::vector<std::string> channels;
  std::string view;                ///< The view of the whole part.
  std::vector<std::string> views;  ///< Its `multiView`, which has the default view first.
};

/// Returns the layers that hold a grey, a colour or a vector.
std::vector<Layer> LayersOf(const PartNames& part);
/// Returns the first two channels of each set that has as many, as a vector's x and y.
std::vector<Layer> MotionLayersOf(const PartNames& part);
/// Returns the channel of each set that would hold a depth, and a plain Z as a layer of that name.
std::vector<Layer> DepthLayersOf(const PartNames& part);
/// Returns the channels that are measured in pixels: motion vectors and disparities.
std::set<std::string> ChannelsInPixels(const PartNames& part);

/// Whether its name says that it holds something other than light, which a denoiser would spoil.
bool HoldsData(const Layer& layer);

/// The words between a name's dots, in lower case, without spaces, underscores or hyphens.
struct Words {
  explicit Words(std::string_view name);
  bool Include(const Words& others) const;

  std::multiset<std::string> all;
  std::string role;                    ///< The last word.
  std::multiset<std::string> context;  ///< The others: a view layer, a part.
};

}  // namespace radeonml::cli
