// The files of this folder, embedded at build time.
#pragma once

#include <span>
#include <string_view>

namespace radeonml::shaders {

struct File {
  std::string_view name;  ///< Relative to this folder: "maths/float32.k".
  std::string_view text;
};

std::span<const File> Files();
std::string_view Text(std::string_view name);

}  // namespace radeonml::shaders
