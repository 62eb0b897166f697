#include "cli/images/layers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <string_view>

#include "base/error.h"

namespace radeonml::cli {
namespace {

/// What renderers call a layer, as `Plain` spells it. An earlier group wins over a later one.
using Names = std::vector<std::vector<std::string_view>>;

Names ColorNames() {
  return {{"combined", "beauty", "rgba", "rgb", "color", "colour", "c", "ci", "finalimage"},
          {"noisyimage", "noisy", "image", "main"}};
}

Names GuideNames(Guide guide) {
  if (guide == Guide::kAlbedo) {
    return {{"denoisingalbedo", "denoisealbedo"},
            {"albedo"},
            {"diffusealbedo", "diffusefilter", "basecolor"}};
  }
  return {{"denoisingnormal", "denoisenormal"},
          {"normal", "normals", "shadingnormal", "shnormal", "bumpnormals"},
          {"n", "nn", "worldnormal"}};
}

/// In lower case, without spaces or punctuation.
std::string Plain(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text) {
    if (c >= 0x80 || std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

std::set<std::string> WordsOf(const std::string& name) {
  std::set<std::string> words;
  std::istringstream stream(name);
  for (std::string word; std::getline(stream, word, '.');) words.insert(Plain(word));
  return words;
}

/// What is left of a name without its role: a view layer, a view, or nothing.
std::set<std::string> ContextOf(const std::string& name, const Names& names) {
  std::set<std::string> words = WordsOf(name);
  for (const auto& group : names) {
    for (const std::string_view usual : group) words.erase(std::string(usual));
  }
  return words;
}

std::string Listed(std::span<const Layer> layers) {
  std::vector<std::string> names;
  for (const Layer& layer : layers) names.push_back(layer.name);
  return fmt::format("{:?}", fmt::join(names, ", "));
}

std::optional<size_t> ByUsualName(std::span<const Layer> layers, const Names& names,
                                  std::string_view what, const std::string& option) {
  for (const auto& group : names) {
    const auto fits = [&](const Layer& layer) {
      return std::ranges::any_of(WordsOf(layer.name),
                                 [&](auto& word) { return std::ranges::count(group, word) > 0; });
    };
    std::vector<Layer> found;
    std::ranges::copy_if(layers, std::back_inserter(found), fits);
    if (found.size() == 1) return std::ranges::find_if(layers, fits) - layers.begin();
    if (found.empty()) continue;
    Fail(Status::kBadParameter, "{} layers could be the {}: {}. Choose one with {}", found.size(),
         what, Listed(found), option);
  }
  return std::nullopt;
}

/// `channels` is by the plain form of the last word.
std::vector<std::string> InOrder(std::map<std::string, std::string> channels) {
  std::vector<std::string> alpha;
  for (const char* word : {"a", "alpha"}) {
    if (const auto found = channels.extract(word)) alpha = {found.mapped()};
  }
  std::vector<std::string> ordered;
  using Words = std::vector<std::string>;
  for (const Words& words :
       {Words{"r", "g", "b"}, {"red", "green", "blue"}, {"x", "y", "z"}, {"y"}, {"v"}, {"r"}}) {
    // Y with others is a vector's, or brightness with chroma.
    if (words.size() == 1 && channels.size() != 1 + channels.count("z")) break;
    if (!std::ranges::all_of(words, [&](auto& word) { return channels.contains(word); })) continue;
    for (const std::string& word : words) ordered.push_back(channels[word]);
    ordered.insert(ordered.end(), alpha.begin(), alpha.end());
    break;
  }
  return ordered;
}

}  // namespace

const char* NameOf(Guide guide) { return guide == Guide::kAlbedo ? "albedo" : "normal"; }

std::vector<Layer> LayersOf(int part, const std::string& part_name,
                            std::span<const std::string> channels) {
  std::map<std::string, std::map<std::string, std::string>> by_prefix;
  for (const std::string& channel : channels) {
    const size_t dot = channel.rfind('.');
    by_prefix[dot == std::string::npos ? "" : channel.substr(0, dot)]
             [Plain(channel.substr(dot + 1))] = channel;
  }
  std::vector<Layer> layers;
  for (const auto& [prefix, members] : by_prefix) {
    // A part is usually named after its one layer, and perhaps its view.
    const bool is_named_by_part =
        prefix.empty() || (by_prefix.size() == 1 && part_name.starts_with(prefix));
    Layer layer{is_named_by_part ? part_name : prefix, part, InOrder(members)};
    if (!layer.channels.empty()) layers.push_back(std::move(layer));
  }
  return layers;
}

const Layer& NamedLayer(std::span<const Layer> layers, const std::string& name) {
  const auto exact = std::ranges::find(layers, name, &Layer::name);
  if (exact != layers.end()) return *exact;
  const auto fits = [&](const Layer& layer) {
    return std::ranges::includes(WordsOf(layer.name), WordsOf(name));
  };
  const auto count = std::ranges::count_if(layers, fits);
  if (count == 1) return *std::ranges::find_if(layers, fits);
  Fail(Status::kBadParameter, "it has {} layer {:?}; its layers are {}",
       count == 0 ? "no" : "more than one", name, Listed(layers));
}

const Layer& ColorLayer(std::span<const Layer> layers, const std::string& option) {
  if (layers.empty()) {
    Fail(Status::kUnsupportedData, "it has no layer of R, G and B, of X, Y and Z, or of grey");
  }
  if (layers.size() == 1 || layers.front().name.empty()) return layers.front();
  if (const auto found = ByUsualName(layers, ColorNames(), "image", option)) return layers[*found];
  // Programs show the first part's plain channels, whatever the part is called.
  if (layers.front().channels.front().find('.') == std::string::npos && layers.front().part == 0)
    return layers.front();
  Fail(Status::kBadParameter, "none of its layers has a usual name: {}. Choose one with {}",
       Listed(layers), option);
}

std::optional<Layer> GuideLayer(std::span<const Layer> layers, Guide guide,
                                const std::string& color) {
  const Names names = GuideNames(guide);
  const std::set<std::string> wanted = ContextOf(color, ColorNames());
  std::vector<Layer> same;
  std::vector<Layer> related;
  for (const Layer& layer : layers) {
    const std::set<std::string> context = ContextOf(layer.name, names);
    if (context == wanted) same.push_back(layer);
    if (std::ranges::includes(context, wanted) || std::ranges::includes(wanted, context))
      related.push_back(layer);
  }
  const std::string option = fmt::format("--{}-layer", NameOf(guide));
  for (const std::vector<Layer>* some : {&same, &related}) {
    if (const auto found = ByUsualName(*some, names, NameOf(guide), option)) return (*some)[*found];
  }
  return std::nullopt;
}

}  // namespace radeonml::cli
