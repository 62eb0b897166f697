#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpu_check/process.h"

namespace radeonml::gpu_check {

/// The command line. An empty list leaves the choice to the check.
struct Options {
  std::filesystem::path out;
  std::vector<std::string> parts;
  std::vector<std::string> devices;
  std::vector<std::string> networks;
  std::vector<std::string> precisions;
  double seconds = 540;  ///< With the unpacking, the kills and the tidying up, under 10 minutes.
  std::optional<double> patience;
  int jobs = 0;
  std::string python = "python3";
  std::filesystem::path stand_in;
  std::filesystem::path tza;                  ///< In place of the small weights.
  std::map<std::string, Variables> variants;  ///< The settings of each, by its name.
};

}  // namespace radeonml::gpu_check
