#include "cli/images/continuity.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace radeonml::cli {
namespace {

using Scale2 = std::array<float, 2>;
/// A pixel's tone-mapped brightness, and one number each for its albedo and its normal.
using Look = std::array<float, 3>;

float Finite(float value) { return std::isfinite(value) ? value : 0; }
float Grey(const Rgba& pixel) {
  return std::max(Finite((pixel[0] + pixel[1] + pixel[2]) / 3), 0.F);
}

/// It brings the geometric mean of the rows that are not black to a middle grey.
float ExposureOf(const Picture& color) {
  double logarithms = 0;
  double count = 0;
  for (int64_t y = 0; y < color.height; y += 1 + color.height / 64) {
    double sum = 0;
    for (const Rgba& pixel : color.Load(y)) sum += Grey(pixel);
    logarithms += sum > 0 ? std::log(sum / static_cast<double>(color.width)) : 0;
    count += sum > 0 ? 1 : 0;
  }
  return static_cast<float>(count > 0 ? std::min(0.18 / std::exp(logarithms / count), 1e9) : 1);
}

class Looks {
 public:
  Looks(const Batch& batch, float exposure) {
    const Picture& color = batch.colors[0].source();
    const auto row_of = [&](Guide guide, int64_t y) {
      return batch.guides.contains(guide) ? batch.guides.at(guide).Load(y)
                                          : std::vector<Rgba>(color.width);
    };
    for (int64_t y = 0; y < color.height; ++y) {
      const std::vector<Rgba> albedo = row_of(Guide::kAlbedo, y);
      const std::vector<Rgba> normal = row_of(Guide::kNormal, y);
      std::vector<Look>& row = rows_.emplace_back();
      for (const Rgba& pixel : color.Load(y)) {
        const Rgba& n = normal[row.size()];
        row.push_back({std::sqrt(1 - 1 / (1 + Grey(pixel) * exposure)),
                       std::min(Grey(albedo[row.size()]), 1.F),
                       std::clamp(Finite(0.3F * n[0] + 0.25F * n[1] + 0.35F * n[2]), -1.F, 1.F)});
      }
    }
  }

  /// Interpolated. There is none outside the frame.
  std::optional<Look> At(float x, float y) const {
    const size_t right = rows_[0].size() - 1;
    const size_t bottom = rows_.size() - 1;
    if (!(x >= 0 && y >= 0 && x <= static_cast<float>(right) && y <= static_cast<float>(bottom)))
      return std::nullopt;
    const auto i = static_cast<size_t>(x);
    const auto j = static_cast<size_t>(y);
    Look look{};
    for (size_t c = 0; c < look.size(); ++c) {
      const auto across = [&](const std::vector<Look>& row) {
        return std::lerp(row[i][c], row[std::min(i + 1, right)][c], x - std::floor(x));
      };
      look[c] =
          std::lerp(across(rows_[j]), across(rows_[std::min(j + 1, bottom)]), y - std::floor(y));
    }
    return look;
  }

 private:
  std::vector<std::vector<Look>> rows_;
};

/// A pixel of the later frame.
struct Probe {
  float x;
  float y;
  Scale2 motion;
  Look look;
  int64_t cell;

  std::optional<Look> In(const Looks& earlier, const Scale2& scale) const {
    return earlier.At(x + motion[0] * scale[0], y + motion[1] * scale[1]);
  }
};

std::vector<Probe> ProbesOf(const Picture& motion, const Looks& looks) {
  constexpr int64_t kCells = 8;  // A side.
  const int64_t step = 1 + std::max(motion.width, motion.height) / 384;
  std::vector<Probe> probes;
  for (int64_t y = 0; y < motion.height; y += step) {
    const std::vector<Rgba> row = motion.Load(y);
    for (int64_t x = 0; x < motion.width; x += step) {
      const auto [across, down] = Scale2{static_cast<float>(x), static_cast<float>(y)};
      probes.push_back({across,
                        down,
                        {Finite(row[x][0]), Finite(row[x][3])},
                        *looks.At(across, down),
                        y * kCells / motion.height * kCells + x * kCells / motion.width});
    }
  }
  return probes;
}

/// Whether vectors fit clearly better under `scale` than under `usual`: by more than a tenth, and
/// by far more than chance. It looks at the numbers of a `Look` from the `first`.
std::optional<double> Gain(const std::vector<Probe>& probes, const Looks& earlier,
                           const Scale2& scale, const Scale2& usual, size_t first = 0) {
  double before = 0;
  double gain = 0;
  double squares = 0;
  for (const Probe& probe : probes) {
    const std::optional<Look> ours = probe.In(earlier, scale);
    const std::optional<Look> theirs = probe.In(earlier, usual);
    for (size_t c = first; ours && theirs && *ours != *theirs && c < probe.look.size(); ++c) {
      const double error = std::pow((*theirs)[c] - probe.look[c], 2);
      const double change = error - std::pow((*ours)[c] - probe.look[c], 2);
      before += error;
      gain += change;
      squares += change * change;
    }
  }
  return gain > std::max(before / 10, 4 * std::sqrt(squares)) ? std::optional(gain) : std::nullopt;
}

/// Whether the cells of the two frames differ, beyond their noise, nearly as much as unrelated
/// pictures would.
bool Differ(const std::vector<Probe>& probes, const Looks& earlier, const Scale2& scale) {
  struct Cell {
    double count = 0;
    std::array<double, 3> now{};
    std::array<double, 3> then{};
    std::array<double, 3> squares{};  ///< Of their differences.
  };
  std::map<int64_t, Cell> cells;
  Cell all;
  for (const Probe& probe : probes) {
    const std::optional<Look> then = probe.In(earlier, scale);
    if (!then) continue;
    for (Cell* cell : {&cells[probe.cell], &all}) {
      ++cell->count;
      for (size_t c = 0; c < probe.look.size(); ++c) {
        cell->now[c] += probe.look[c];
        cell->then[c] += (*then)[c];
        cell->squares[c] += std::pow(probe.look[c] - (*then)[c], 2);
      }
    }
  }
  if (4 * all.count < static_cast<double>(probes.size())) return true;
  double change = 0;
  double contrast = 0;
  for (const auto& [index, cell] : cells) {
    for (size_t c = 0; c < all.now.size(); ++c) {
      const double difference = cell.now[c] - cell.then[c];
      const double noise =
          std::sqrt(std::max(cell.squares[c] - difference * difference / cell.count, 0.0));
      change += std::max(std::abs(difference) - 2 * noise, 0.0);
      contrast += std::abs(cell.now[c] - all.now[c] * cell.count / all.count) +
                  std::abs(cell.then[c] - all.then[c] * cell.count / all.count);
    }
  }
  return change > 0.2 * contrast + 0.01 * all.count;
}

}  // namespace

Continuity ContinuityOf(const Batch& earlier, const Batch& later, bool doubts_vectors) {
  const float exposure = ExposureOf(later.colors[0].source());
  const Looks before(earlier, exposure);
  const std::vector<Probe> probes =
      ProbesOf(later.guides.at(Guide::kMotion), Looks(later, exposure));
  const auto [x, y] = later.motion_scale;
  Continuity found{.motion_scale = later.motion_scale};
  double best = 0;
  for (const Scale2& scale : {Scale2{x, -y}, Scale2{-x, y}, Scale2{-x, -y}}) {
    const auto gain = doubts_vectors ? Gain(probes, before, scale, {x, y}) : std::nullopt;
    if (gain <= best) continue;
    best = *gain;
    found.motion_scale = scale;
  }
  // The colour's noise may be the same in both frames, and then fits best where it is.
  const size_t first = later.guides.contains(Guide::kAlbedo) ? 1 : 0;
  found.has_wrong_vectors =
      doubts_vectors && Gain(probes, before, {0, 0}, found.motion_scale, first).has_value();
  found.is_cut = Differ(probes, before, found.motion_scale) && Differ(probes, before, {0, 0});
  return found;
}

}  // namespace radeonml::cli
