#pragma once

#include <cstdint>
#include <string_view>

namespace radeonml::codegen {

/// How convolutions and matrix products are laid over a device's threads.
enum class Schedule : uint8_t {
  kAuto,
  kMatrix,  ///< Matrix units, for float16 operands. Other types are tiled.
  kTiled,   ///< Shared-memory and register tiles.
  kLanes,   ///< One row and many columns a thread, for software devices.
};

/// "auto", "matrix", "tiled", "lanes"
std::string_view Name(Schedule schedule);

}  // namespace radeonml::codegen
