#include "shaders/shaders.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace radeonml::shaders {

std::span<const File> Files() {
  static constexpr auto kFiles = std::to_array<File>({
#include "shaders.inc"
  });
  return kFiles;
}

std::string_view Text(std::string_view name) {
  const auto file = std::ranges::find(Files(), name, &File::name);
  Expect(file != Files().end(), "a shader of that name");
  return file->text;
}

}  // namespace radeonml::shaders
