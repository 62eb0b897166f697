#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace radeonml::gpu_check {

/// The command line. An empty list leaves the choice to the check.
struct Options {
  std::filesystem::path out;
  std::vector<std::string> parts;
  std::vector<std::string> devices;
  std::vector<std::string> networks;
  std::vector<std::string> precisions;
  double seconds = 450;  ///< With the kills and the tidying up, less than 8 minutes.
  std::optional<double> patience;
  int jobs = 0;
  std::string python = "python3";
  std::filesystem::path stand_in;
};

}  // namespace radeonml::gpu_check
