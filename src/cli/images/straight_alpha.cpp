#include "cli/images/straight_alpha.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/parallel.h"
#include "cli/images/color_space.h"
#include "cli/images/framing.h"

namespace radeonml::cli {
namespace {

using Rows = std::vector<std::vector<Rgba>>;

/// Below this alpha, a pixel's colour is less and less to be trusted.
constexpr float kFaint = 1.F / 32;

/// Pull-push interpolation. Each colour comes multiplied by its weight, from 0 to 1, which is in
/// place of alpha. What a weight lacks is made up from a picture of half the size.
void Fill(Rows& rows) {
  const size_t width = rows[0].size();
  if (rows.size() == 1 && width == 1) return;
  Rows coarse((rows.size() + 1) / 2, std::vector<Rgba>((width + 1) / 2));
  for (size_t y = 0; y < rows.size(); ++y) {
    for (size_t x = 0; x < width; ++x) {
      for (int c = 0; c < 4; ++c) coarse[y / 2][x / 2][c] += rows[y][x][c];
    }
  }
  for (std::vector<Rgba>& row : coarse) {
    for (Rgba& pixel : row) {
      const float weight = std::max(pixel[3], 1.F);
      for (float& value : pixel) value /= weight;
    }
  }
  Fill(coarse);
  for (size_t y = 0; y < rows.size(); ++y) {
    for (size_t x = 0; x < width; ++x) {
      const float lack = 1 - rows[y][x][3];
      for (int c = 0; c < 4; ++c) rows[y][x][c] += lack * coarse[y / 2][x / 2][c];
    }
  }
}

Picture Filled(const Picture& source) {
  Rows rows(source.height);
  for (int64_t y = 0; y < source.height; ++y) {
    rows[y] = source.Load(y);
    for (Rgba& pixel : rows[y]) {
      pixel[3] = pixel[3] > 0 ? std::min(pixel[3] / kFaint, 1.F) : 0;
      for (int c = 0; c < 3; ++c) pixel[c] = std::isfinite(pixel[c]) ? pixel[c] * pixel[3] : 0;
    }
  }
  Fill(rows);
  Picture filled(source.width, source.height,
                 {.channels = source.format.channels, .color = source.format.color});
  for (int64_t y = 0; y < source.height; ++y) {
    for (size_t x = 0; const Rgba& pixel : source.Load(y)) rows[y][x++][3] = pixel[3];
    filled.Store(y, rows[y]);
  }
  return filled;
}

/// Undoes the change that `Filled` made to a pixel, unless denoising its alpha has revealed it.
Rgba Unfilled(Rgba result, const Rgba& filled, const Rgba& source) {
  if (!(source[3] > 0)) return result[3] > 0 ? result : source;
  for (int c = 0; c < 3; ++c) result[c] += std::isfinite(source[c]) ? source[c] - filled[c] : 0;
  return result;
}

/// Division by a faint alpha would magnify the network's errors, so such a pixel is blended towards
/// the source's colour, unless that was hidden.
Rgba Divided(Rgba result, const Rgba& source) {
  constexpr float kInvisible = 0.5F / 65535;
  const float alpha = result[3];
  if (alpha < kInvisible) return {source[0], source[1], source[2], 0};
  const float blend = source[3] > 0 ? std::max(1 - alpha / kFaint, 0.F) : 0;
  for (int c = 0; c < 3; ++c) {
    result[c] /= alpha;
    if (blend > 0 && std::isfinite(source[c])) result[c] = std::lerp(result[c], source[c], blend);
  }
  return result;
}

}  // namespace

Picture WithoutHiddenColor(const Picture& source, bool is_enlarged) {
  if (!is_enlarged) return Filled(source);
  return Recoded(
      source,
      {.channels = source.format.channels, .is_premultiplied = true, .color = source.format.color});
}

Picture WithHiddenColor(const Picture& result, const Picture& input, const Picture& source) {
  const bool is_enlarged = input.format.is_premultiplied;
  Picture straight(result.width, result.height,
                   {.channels = source.format.channels, .color = source.format.color});
  ParallelFor(result.height, [&](size_t y) {
    std::vector<Rgba> row = result.Load(y);
    const std::vector<Rgba> original = source.Load(NearestSource(y, result.height, source.height));
    const std::vector<Rgba> filled = is_enlarged ? std::vector<Rgba>() : input.Load(y);
    for (int64_t x = 0; x < result.width; ++x) {
      const Rgba& under = original[NearestSource(x, result.width, source.width)];
      row[x] = is_enlarged ? Divided(row[x], under) : Unfilled(row[x], filled[x], under);
      if (!source.format.IsInteger()) continue;
      for (float& value : row[x]) value = std::clamp(value, 0.F, 1.F);
    }
    straight.Store(y, row);
  });
  return straight;
}

}  // namespace radeonml::cli
