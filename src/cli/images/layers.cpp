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
            {"diffusealbedo", "diffusefilter", "vraydiffusefilter", "basecolor"}};
  }
  return {
      {"denoisingnormal", "denoisenormal"},
      {"normal", "normals", "shadingnormal", "shnormal", "ns", "bumpnormals", "vraybumpnormals"},
      {"n", "nn", "worldnormal", "worldnormals", "vraynormals"}};
}

/// In lower case, without spaces or punctuation.
std::string Plain(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text) {
    if (c >= 0x80 || std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

/// The words between a name's dots.
struct Words {
  explicit Words(const std::string& name) {
    std::istringstream stream(name);
    for (std::string word; std::getline(stream, word, '.');) {
      word = Plain(word);
      all.insert(word);
      if (word != "left" && word != "right") role = word;
    }
    context = all;
    if (const auto own = context.find(role); own != context.end()) context.erase(own);
  }

  std::multiset<std::string> all;
  std::string role;                    ///< The last that is not a view.
  std::multiset<std::string> context;  ///< The others: a view layer, a part, a view.
};

std::string Listed(std::span<const Layer> layers) {
  std::vector<std::string> names;
  for (const Layer& layer : layers) names.push_back(layer.name);
  return fmt::format("{:?}", fmt::join(names, ", "));
}

std::optional<size_t> ByUsualName(std::span<const Layer> layers, const Names& names,
                                  std::string_view what, const std::string& option) {
  for (const auto& group : names) {
    const auto fits = [&](const Layer& layer) {
      return std::ranges::count(group, Words(layer.name).role) > 0;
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

/// A part is often named after its layer, and perhaps its view.
std::string FullName(const std::string& part, const std::string& prefix) {
  if (std::ranges::includes(Words(prefix).all, Words(part).all)) return prefix;
  if (std::ranges::includes(Words(part).all, Words(prefix).all)) return part;
  return part + "." + prefix;
}

/// `channels` is by the plain form of the last word.
std::vector<std::string> InOrder(std::map<std::string, std::string> channels) {
  std::vector<std::string> alpha;
  for (const char* word : {"a", "alpha"}) {
    if (const auto found = channels.extract(word)) alpha = {found.mapped()};
  }
  std::vector<std::string> ordered;
  using Letters = std::vector<std::string>;
  for (const Letters& words :
       {Letters{"r", "g", "b"}, {"red", "green", "blue"}, {"x", "y", "z"}, {"y"}, {"v"}, {"r"}}) {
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
    Layer layer{FullName(part_name, prefix), part, InOrder(members)};
    if (!layer.channels.empty()) layers.push_back(std::move(layer));
  }
  return layers;
}

void RefuseToGuess(std::span<const Layer> layers, const std::string& option) {
  Fail(Status::kBadParameter, "none of its layers has a usual name: {}. Choose one with {}",
       Listed(layers), option);
}

const Layer& NamedLayer(std::span<const Layer> layers, const std::string& name) {
  const auto exact = std::ranges::find(layers, name, &Layer::name);
  if (exact != layers.end()) return *exact;
  const auto fits = [&](const Layer& layer) {
    return std::ranges::includes(Words(layer.name).all, Words(name).all);
  };
  const auto count = std::ranges::count_if(layers, fits);
  if (count == 1) return *std::ranges::find_if(layers, fits);
  Fail(Status::kBadParameter, "it has {} layer {:?}; its layers are {}",
       count == 0 ? "no" : "more than one", name, Listed(layers));
}

const Layer& ColorLayer(std::span<const Layer> layers) {
  if (layers.empty()) {
    Fail(Status::kUnsupportedData, "it has no layer of R, G and B, of X, Y and Z, or of grey");
  }
  if (layers.size() == 1 || layers.front().name.empty()) return layers.front();
  if (const auto found = ByUsualName(layers, ColorNames(), "image", "--layer"))
    return layers[*found];
  // Programs show the first part's plain channels, whatever the part is called.
  if (layers.front().channels.front().find('.') == std::string::npos && layers.front().part == 0)
    return layers.front();
  RefuseToGuess(layers, "--layer");
}

std::optional<Layer> GuideLayer(std::span<const Layer> layers, Guide guide,
                                const std::string& color) {
  const Names names = GuideNames(guide);
  const std::multiset<std::string> wanted = Words(color).context;
  std::vector<Layer> same;
  std::vector<Layer> related;
  for (const Layer& layer : layers) {
    const std::multiset<std::string> context = Words(layer.name).context;
    if (context == wanted) same.push_back(layer);
    if (context.empty() || wanted.empty()) related.push_back(layer);
  }
  const std::string option = fmt::format("--{}-layer", NameOf(guide));
  for (const std::vector<Layer>* some : {&same, &related}) {
    if (const auto found = ByUsualName(*some, names, NameOf(guide), option)) return (*some)[*found];
  }
  return std::nullopt;
}

}  // namespace radeonml::cli
