#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "filter/network.h"
#include "filter/weights.h"

namespace radeonml::filter {

using NetworkPointer = std::shared_ptr<const Network>;

/// The networks of a filter: its own, or else Intel's, each of which is loaded when a frame first
/// needs it.
class Networks {
 public:
  struct Source {
    std::filesystem::path folder;
    Quality quality = Quality::kHigh;
    DType dtype = DType::kFloat32;
  };

  Networks(std::optional<Network> own, Source published);

  bool has_own() const { return own_ != nullptr; }
  NetworkPointer For(const Task& task) { return own_ ? own_ : Published(task); }
  NetworkPointer Published(const Task& task);
  /// As `For`. If a plugin has left those weights out, it takes some for another kind of frame.
  NetworkPointer Nearest(const Task& task);
  /// Makes them all compute in float32. Returns whether any did not.
  bool Widen();

 private:
  NetworkPointer own_;
  Source source_;
  std::map<std::string_view, NetworkPointer> published_;
};

}  // namespace radeonml::filter
