// The flags of Intel's oidnDenoise.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "oidn/abi.h"

namespace radeonml::oidn {

struct Arguments {
  DeviceType type = DeviceType::kDefault;
  std::optional<int> physical_device;
  std::string filter = "RT";
  std::filesystem::path color;
  std::filesystem::path albedo;
  std::filesystem::path normal;
  std::filesystem::path output;
  std::filesystem::path reference;
  std::filesystem::path weights;
  bool is_hdr = false;
  bool is_srgb = false;
  bool is_directional = false;
  bool has_clean_guides = false;
  bool is_half = false;
  bool is_in_place = false;
  bool lists_devices = false;
  std::optional<float> input_scale;
  double most_error = 0.003;  ///< The root of the mean square, relative where values exceed 1.
  Quality quality = Quality::kDefault;
  Storage storage = Storage::kUndefined;
  int threads = 0;
  int max_mebibytes = -1;
  int runs = 1;
  int verbosity = 0;
};

/// Returns nothing once it has printed the help. Throws for a wrong command line.
std::optional<Arguments> ParseArguments(int argc, char** argv);

}  // namespace radeonml::oidn
