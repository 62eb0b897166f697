#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cuda_sim {

/// A compiled program. Packed, it is the "cubin" that the stand-in NVRTC gives the stand-in driver.
struct Image {
  std::string architecture;  ///< As in "sm_80" or "compute_80".
  std::string source;        ///< With the macros of the options defined before it.
  std::string log, ptx, cubin;

  std::string Pack() const;
  /// Like the driver, this is given no size. Empty if `bytes` are something else.
  static std::optional<Image> Unpack(const char* bytes);

  /// PTX has no room for the source, so the image of a virtual architecture is also left here.
  static std::filesystem::path PathForPtx(std::string_view ptx);
};

}  // namespace cuda_sim
