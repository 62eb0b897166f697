#include "codegen/schedule.h"

#include <array>

namespace radeonml::codegen {

std::string_view Name(Schedule schedule) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"auto", "matrix", "tiled", "lanes"});
  return kNames.at(static_cast<size_t>(schedule));
}

}  // namespace radeonml::codegen
