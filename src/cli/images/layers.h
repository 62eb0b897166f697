// Telling an OpenEXR file's layers apart by their names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace radeonml::cli {

struct Layer {
  std::string name;  ///< Empty for plain R, G and B.
  int part = 0;
  std::vector<std::string> channels;  ///< Grey or RGB, and then any alpha.
};

enum class Guide : uint8_t { kAlbedo, kNormal };

/// "albedo" or "normal"
const char* NameOf(Guide guide);

/// Those of one part that are a grey, a colour or a vector.
std::vector<Layer> LayersOf(int part, const std::string& part_name,
                            std::span<const std::string> channels);

[[noreturn]] void RefuseToGuess(std::span<const Layer> layers, const std::string& option);

/// These throw if several layers fit, and name the option that would choose.
const Layer& NamedLayer(std::span<const Layer> layers, const std::string& name);
const Layer& ColorLayer(std::span<const Layer> layers);
/// One that belongs to another view or view layer than `color` does not fit.
std::optional<Layer> GuideLayer(std::span<const Layer> layers, Guide guide,
                                const std::string& color);

}  // namespace radeonml::cli
