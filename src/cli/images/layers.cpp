#include "cli/images/layers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <sstream>
#include <utility>

namespace radeonml::cli {
namespace {

/// Maps the plain form of a channel's last word to its full name.
using Channels = std::map<std::string, std::string>;
using Letters = std::vector<std::string>;

std::string Plain(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text) {
    if (c != ' ' && c != '_' && c != '-') plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

std::vector<std::string> Split(std::string_view name) {
  std::istringstream stream{std::string(name)};
  std::vector<std::string> words;
  for (std::string word; std::getline(stream, word, '.');) words.push_back(word);
  return words;
}

/// A part is often named after its layer, and perhaps its view.
std::string FullName(const std::string& part, const std::string& prefix) {
  if (Words(prefix).Include(Words(part))) return prefix;
  if (Words(part).Include(Words(prefix))) return part;
  return part + "." + prefix;
}

/// Nuke writes the default view's channels without its name. A file with no attribute of views may
/// still name the eyes.
std::string ViewOf(const PartNames& part, const std::string& prefix) {
  if (!part.view.empty() && part.views.empty()) return part.view;
  std::string view = part.views.empty() ? "" : part.views[0];
  for (const std::string& word : Split(FullName(part.name, prefix))) {
    if (std::ranges::count(part.views, word) > 0) view = word;
    if (part.views.empty() && (Plain(word) == "left" || Plain(word) == "right")) view = Plain(word);
  }
  return view;
}

/// "rgba" of "rgba.left", "left.rgba" or, for a part, "rgba_left".
std::string WithoutView(const std::string& name, const std::string& view, bool is_part) {
  if (view.empty()) return name;
  std::vector<std::string> words = Split(name);
  const auto found = std::ranges::find(words.rbegin(), words.rend(), Plain(view), Plain);
  if (found != words.rend()) {
    words.erase(std::next(found).base());
    return fmt::to_string(fmt::join(words, "."));
  }
  if (is_part && name.ends_with("_" + view)) return name.substr(0, name.size() - view.size() - 1);
  return is_part && name.starts_with(view + "_") ? name.substr(view.size() + 1) : name;
}

/// Every set of channels with one prefix, as a layer that lists none of them yet.
std::vector<std::pair<Layer, Channels>> ChannelSets(const PartNames& part) {
  std::map<std::string, Channels> by_prefix;
  for (const std::string& channel : part.channels) {
    const size_t dot = channel.rfind('.');
    by_prefix[dot == std::string::npos ? "" : channel.substr(0, dot)]
             [Plain(channel.substr(dot + 1))] = channel;
  }
  std::vector<std::pair<Layer, Channels>> sets;
  for (auto& [prefix, members] : by_prefix) {
    const std::string view = ViewOf(part, prefix);
    const std::string stem = FullName(WithoutView(part.name, view, /*is_part=*/true),
                                      WithoutView(prefix, view, /*is_part=*/false));
    sets.emplace_back(Layer{FullName(part.name, prefix), part.index, {}, view, stem},
                      std::move(members));
  }
  return sets;
}

std::vector<std::string> InOrder(Channels channels) {
  std::vector<std::string> alpha;
  for (const char* word : {"a", "alpha"}) {
    if (const auto found = channels.extract(word)) alpha = {found.mapped()};
  }
  std::vector<std::string> ordered;
  for (const Letters& words : {Letters{"r", "g", "b"},
                               {"red", "green", "blue"},
                               {"x", "y", "z"},
                               {"y", "ry", "by"},
                               {"y"},
                               {"v"},
                               {"r"}}) {
    // A Y beside other channels is a vector's component, not luminance.
    if (words.size() == 1 && channels.size() != 1 + channels.count("z")) break;
    if (!std::ranges::all_of(words, [&](auto& word) { return channels.contains(word); })) continue;
    for (const std::string& word : words) ordered.push_back(channels[word]);
    ordered.insert(ordered.end(), alpha.begin(), alpha.end());
    break;
  }
  return ordered;
}

bool IsInPixels(const std::string& role, const Channels& channels) {
  constexpr std::array kNames = {"backward",    "backwardmotion", "denoisingbackwardmotion",
                                 "disparity",   "disparityl",     "disparityr",
                                 "flow",        "forward",        "forwardmotion",
                                 "motion",      "motionback",     "motionfore",
                                 "mv",          "mvec",           "opticalflow",
                                 "speed",       "vector",         "vraymotion",
                                 "vrayvelocity"};
  // With a third axis, a velocity is in the scene's units.
  if (role == "velocity") return !channels.contains("z");
  return std::ranges::count(kNames, role) > 0 || role.find("motionvec") != std::string::npos ||
         role.starts_with("smartvector");
}

}  // namespace

Words::Words(std::string_view name) {
  for (const std::string& word : Split(name)) {
    context = all;
    role = Plain(word);
    all.insert(role);
  }
}

bool Words::Include(const Words& others) const { return std::ranges::includes(all, others.all); }

std::vector<Layer> LayersOf(const PartNames& part) {
  std::vector<Layer> layers;
  for (auto& [layer, members] : ChannelSets(part)) {
    layer.channels = InOrder(members);
    layer.has_chroma = layer.channels.size() >= 3 && layer.channels[1].ends_with("RY");
    if (!layer.channels.empty()) layers.push_back(std::move(layer));
  }
  const auto rank = [&](const Layer& layer) { return std::ranges::find(part.views, layer.view); };
  std::ranges::stable_sort(layers, {}, rank);
  return layers;
}

std::vector<Layer> MotionLayersOf(const PartNames& part) {
  std::vector<Layer> layers;
  for (auto& [layer, members] : ChannelSets(part)) {
    if (members.size() < 2) continue;
    layer.channels = {members.begin()->second, std::next(members.begin())->second};
    for (const auto& [x, y] : {std::pair{"u", "v"}, {"x", "y"}, {"red", "green"}, {"r", "g"}}) {
      if (members.contains(x) && members.contains(y)) layer.channels = {members[x], members[y]};
    }
    // With a third axis, a velocity is in the scene's units.
    if (Words(layer.stem).role != "velocity" || !members.contains("z"))
      layers.push_back(std::move(layer));
  }
  return layers;
}

std::vector<Layer> DepthLayersOf(const PartNames& part) {
  std::vector<Layer> layers;
  for (auto& [layer, members] : ChannelSets(part)) {
    const bool has_own_z = members.contains("z") && !members.contains("x");
    layer.channels = {members.begin()->second};
    for (const char* word : {"x", "red", "r"}) {
      if (members.contains(word)) layer.channels = {members[word]};
    }
    if (has_own_z) layer.channels = {members["z"]};
    if (has_own_z && members.size() > 1) {
      for (std::string* name : {&layer.name, &layer.stem}) *name += name->empty() ? "Z" : ".Z";
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

bool HoldsData(const Layer& layer) {
  constexpr std::array kBeauties = {"beauty", "combined", "rgba"};
  constexpr std::array kWords = {"id",   "mist",   "ng", "nref", "nworld", "p", "po",
                                 "pref", "pworld", "pz", "st",   "uv",     "z"};
  constexpr std::array kFragments = {"albedo",   "depth",    "index",       "materialid",
                                     "matte",    "mtlid",    "normal",      "objectid",
                                     "position", "renderid", "samplecount", "samplerinfo",
                                     "tangent",  "variance", "velocity",    "wirecolor"};
  const std::string role = Words(layer.stem).role;
  const auto has = [&](const char* fragment) { return role.find(fragment) != std::string::npos; };
  // The rest of a light group's name is the artist's.
  if (std::ranges::any_of(kBeauties, [&](const char* word) { return role.starts_with(word); }))
    return false;
  return std::ranges::count(kWords, role) > 0 || std::ranges::any_of(kFragments, has) ||
         IsInPixels(role, {}) || Plain(layer.name).find("crypto") != std::string::npos;
}

std::set<std::string> ChannelsInPixels(const PartNames& part) {
  std::set<std::string> lengths;
  for (const auto& [layer, members] : ChannelSets(part)) {
    const std::string role = Words(layer.stem).role;
    if (!IsInPixels(role, members)) continue;
    // Blender's layer has two vectors, to the previous frame and to the next. Elsewhere a third
    // channel is a depth or a mask.
    const bool has_two = members.contains("w") || (role == "vector" && members.size() == 4);
    for (const auto& [letter, channel] : members) {
      const Letters others = {"z", "b", "blue", "a", "alpha"};
      if (has_two || std::ranges::count(others, letter) == 0) lengths.insert(channel);
    }
  }
  return lengths;
}

}  // namespace radeonml::cli
