#include "filter/place.h"

#include <algorithm>

namespace radeonml::filter {
namespace {

enum class Axis : uint8_t { kX, kY };
enum class Word : uint8_t { kFirst, kSeamBefore, kSeamAfter };

Term WordOf(Term place, Axis axis, Word word) {
  const int64_t at = 3 * static_cast<int64_t>(axis) + static_cast<int64_t>(word);
  return Sliced(place, 0, at, at + 1);
}

/// The centres of an image's pixels along one axis, in a shape that broadcasts to it.
Term Along(Term image, Axis axis) {
  const int64_t at = axis == Axis::kX ? 2 : 1;
  const Term count = Apply("Squeeze", ShapeOf(image, at, at + 1));
  const Term numbers = Apply("Range", {count.Scalar(0), count, count.Scalar(1)});
  return Unsqueezed(Cast(numbers, DType::kFloat32) + 0.5, {0, 3 - at, 3});
}

}  // namespace

PlaceWords WordsOf(const Tile& tile) {
  const auto [x, y] = tile.source.corner;
  const std::array words = {x, tile.seams_before.x - x, tile.seams_after.x - x,
                            y, tile.seams_before.y - y, tile.seams_after.y - y};
  PlaceWords floats{};
  std::ranges::transform(words, floats.begin(), [](int64_t n) { return static_cast<float>(n); });
  return floats;
}

Term PlaceInput(frontend::Builder& builder) {
  return VectorInput(builder, DType::kFloat32, {std::tuple_size_v<PlaceWords>});
}

Term Centres(Term place, Term tile) {
  const Term x = Along(tile, Axis::kX) + WordOf(place, Axis::kX, Word::kFirst);
  const Term y = Along(tile, Axis::kY) + WordOf(place, Axis::kY, Word::kFirst);
  return Where(Equals(tile.Ints({0, 1}), 0), x, y);
}

Term Blended(Term result, Term written, Term place, int64_t fade, int64_t scale) {
  // How far a pixel has crossed a seam, from 0 to 1.
  const auto crossed = [&](Axis axis, Word seam) {
    const double half = std::max(static_cast<double>(fade), 1e-3) / 2;
    const Term beyond =
        Along(result, axis) / static_cast<double>(scale) - WordOf(place, axis, seam);
    const Term t = Ramp(beyond, -half, half);
    return t * t * (t * -2 + 3);
  };
  const Term right = crossed(Axis::kX, Word::kSeamAfter);
  const Term top = crossed(Axis::kY, Word::kSeamBefore);
  const Term row = top - crossed(Axis::kY, Word::kSeamAfter);
  const Term own = row * (crossed(Axis::kX, Word::kSeamBefore) - right);
  const Term one = top.Scalar(1);
  const Term earlier = one - top + row * (one - crossed(Axis::kX, Word::kSeamBefore));
  // Where no earlier tile has a share, `written` may be anything.
  return Where(Equals(earlier, 0), result, Mix(Decoded(written), result, own / (earlier + own)));
}

}  // namespace radeonml::filter
