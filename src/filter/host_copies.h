// Copies between images of one format and size that are both in host memory.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "filter/image.h"

namespace radeonml::filter {

void CopyOnHost(const Image& from, const Image& to);

/// Copies that are put off until the device has something to compute.
class HostCopies {
 public:
  void Add(Image from, Image to) { copies_.emplace_back(std::move(from), std::move(to)); }

  /// Runs them on another thread, which has ended when this returns or throws.
  void RunDuring(const std::function<void()>& work);

 private:
  std::vector<std::pair<Image, Image>> copies_;
};

}  // namespace radeonml::filter
