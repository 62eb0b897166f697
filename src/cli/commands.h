// The subcommands of `rml`. Each returns its exit status, or throws on an error.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "RadeonML_filter.h"
#include "cli/cases.h"
#include "cli/session.h"
#include "cli/shapes.h"

namespace radeonml::cli {

constexpr int kExitSuccess = 0;
constexpr int kExitFailure = 1;  ///< An error in a model, an input, an output or a device.
constexpr int kExitUsage = 2;

/// Thrown for options that are each valid but do not fit together.
class UsageError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void RefuseUsage(fmt::format_string<Args...> format, Args&&... args) {
  throw UsageError(fmt::format(format, std::forward<Args>(args)...));
}

/// The options that several subcommands share.
struct CommonOptions {
  bool json = false;
  bool in_place = false;
  ContextOptions context;
  std::filesystem::path model;
  uint64_t load_flags = 0;
  std::vector<NamedShape> shapes;
};

struct RunOptions {
  std::vector<std::string> inputs;  ///< Each is [NAME=]FILE.
  std::filesystem::path folder;
  bool npy = false;
  bool find_nan = false;
  std::string compare;  ///< The device to compare with, or empty.
};

struct TestOptions {
  std::vector<std::filesystem::path> folders;
  std::filesystem::path models;
  std::vector<std::filesystem::path> exclude;
  std::vector<std::filesystem::path> known_failures;
  Shard shard;
  bool verbose = false;
  bool json_lines = false;
};

struct BenchOptions {
  int runs = 10;
  double max_seconds = std::numeric_limits<double>::infinity();
  uint64_t seed = 0;
  bool profile = false;
  std::string trace;
};

struct FilterOptions {
  /// Where a guide comes from, if not from the image's own layers by their usual names.
  struct Guide {
    std::vector<std::filesystem::path> files;
    std::string layer;
  };

  bool IsTemporal() const { return (flags & RML_FILTER_WINDOW) != 0; }

  bool enlarges = false;
  std::vector<std::filesystem::path> images;
  std::filesystem::path output;
  std::vector<std::string> layers;  ///< Names or patterns.
  Guide albedo;
  Guide normal;
  Guide motion;
  Guide depth;
  /// The numbers of the first and the last frame to write.
  std::optional<std::pair<int64_t, int64_t>> frames;
  int window = 8;  ///< Frames on each side.
  std::optional<std::array<float, 2>> motion_scale;
  uint32_t tile_size = 0;
  std::optional<uint32_t> tile_overlap;
  std::optional<double> scale;
  double max_mebibytes = 0;
  float exposure = 0;
  uint64_t flags = 0;  ///< Of rml_filter_options, as are the next three.
  rml_quality quality = RML_QUALITY_USUAL;
  rml_content content = RML_CONTENT_COLOR;
  rml_transfer transfer = RML_TRANSFER_USUAL;
  int bits = 0;
  bool skips_existing = false;
};

int DevicesCommand(const CommonOptions& common);
int CheckCommand(const CommonOptions& common);
int InfoCommand(const CommonOptions& common);
int RunCommand(const CommonOptions& common, const RunOptions& options);
int TestCommand(const CommonOptions& common, const TestOptions& options);
int BenchCommand(const CommonOptions& common, const BenchOptions& options);
int ExplainCommand(const CommonOptions& common, uint64_t plan_flags);
int FilterCommand(const CommonOptions& common, const FilterOptions& options);

}  // namespace radeonml::cli
