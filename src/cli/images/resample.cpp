#include "cli/images/resample.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "base/parallel.h"

namespace radeonml::cli {
namespace {

constexpr double kLobes = 3;

struct Tap {
  int64_t at;
  double weight;
  bool is_under;  ///< Whether it is in the filter's main lobe.
};

double Sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

/// For each pixel along a side. The edge repeats.
std::vector<std::vector<Tap>> TapsOf(int64_t source_length, int64_t length) {
  const double step = static_cast<double>(source_length) / static_cast<double>(length);
  const double width = std::max(step, 1.0);
  std::vector<std::vector<Tap>> all(length);
  for (int64_t i = 0; i < length; ++i) {
    const double centre = (static_cast<double>(i) + 0.5) * step - 0.5;
    double total = 0;
    const int64_t last = std::llround(std::floor(centre + kLobes * width));
    for (int64_t at = std::llround(std::ceil(centre - kLobes * width)); at <= last; ++at) {
      const double x = (static_cast<double>(at) - centre) / width;
      all[i].push_back({std::clamp<int64_t>(at, 0, source_length - 1), Sinc(x) * Sinc(x / kLobes),
                        std::abs(x) < 1});
      total += all[i].back().weight;
    }
    for (Tap& tap : all[i]) tap.weight /= total;
  }
  return all;
}

template <typename Pixel>
Rgba Filtered(const std::vector<Tap>& taps, const Pixel& pixel_at) {
  Rgba result{};
  for (size_t c = 0; c < result.size(); ++c) {
    double sum = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
    for (const Tap& tap : taps) {
      const double value = pixel_at(tap.at)[c];
      sum += tap.weight * value;
      least = tap.is_under ? std::min(least, value) : least;
      most = tap.is_under ? std::max(most, value) : most;
    }
    result[c] = static_cast<float>(std::clamp(sum, least, most));
  }
  return result;
}

}  // namespace

void Resample(const Picture& source, Picture& target) {
  const auto across = TapsOf(source.width, target.width);
  const auto down = TapsOf(source.height, target.height);
  std::vector<std::vector<Rgba>> narrow(source.height);
  ParallelFor(source.height, [&](size_t y) {
    const std::vector<Rgba> row = source.Load(y);
    for (const std::vector<Tap>& taps : across)
      narrow[y].push_back(Filtered(taps, [&](int64_t x) { return row[x]; }));
  });
  // float16 would overflow to an infinity.
  const float most =
      target.format.type == RML_ELEMENT_FLOAT16 ? 65504 : std::numeric_limits<float>::max();
  ParallelFor(target.height, [&](size_t y) {
    std::vector<Rgba> row(target.width);
    for (int64_t x = 0; x < target.width; ++x) {
      row[x] = Filtered(down[y], [&](int64_t at) { return narrow[at][x]; });
      for (float& value : row[x]) value = std::clamp(value, -most, most);
    }
    target.Store(y, row);
  });
}

}  // namespace radeonml::cli
