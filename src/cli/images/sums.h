// Finds the layers that add up to another, as light groups and passes do to the beauty.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/images/layers.h"
#include "cli/images/picture.h"

namespace radeonml::cli {

struct Summand {
  const Layer* layer;
  const Picture* picture;  ///< All have one size.
};

/// Positions among the summands. None is a part of two sums, or both a whole and a part.
struct Sum {
  size_t whole;
  std::vector<size_t> parts;
};

/// Names propose the sets, and the pixels decide. A set is the layers that begin alike, those that
/// one of `patterns` matches, or all that are left.
std::vector<Sum> FindSums(std::span<const Summand> summands, std::span<const std::string> patterns);

}  // namespace radeonml::cli
