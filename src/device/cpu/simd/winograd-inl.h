// The transforms of Winograd's F(4 x 4, 3 x 3), at the points 0, 1, -1, 2, -2 and infinity.
#if defined(RML_WINOGRAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_WINOGRAD_INL_H
#undef RML_WINOGRAD_INL_H
#else
#define RML_WINOGRAD_INL_H
#endif

#include <algorithm>

#include "device/cpu/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

struct Six {
  Vector v[6];
};
struct Four {
  Vector v[4];
};

HWY_INLINE Six LoadSix(const float* first, int64_t stride) {
  const auto at = [&](int i) HWY_ATTR { return hn::LoadU(Floats(), first + i * stride); };
  return {{at(0), at(1), at(2), at(3), at(4), at(5)}};
}

/// Point 2 is exactly 0 where pixels 1 and 2 are equal, and pixels 3 and 4.
HWY_INLINE Six ToPoints(const Six& pixels) {
  const Vector two = hn::Set(Floats(), 2.0F);
  const Vector four = hn::Set(Floats(), 4.0F);
  const auto& d = pixels.v;
  const Vector a = hn::NegMulAdd(four, d[2], d[4]);
  const Vector b = hn::NegMulAdd(four, d[1], d[3]);
  const Vector c = hn::Sub(d[4], d[2]);
  const Vector e = hn::Sub(d[3], d[1]);
  return {{hn::MulAdd(four, hn::Sub(d[0], d[2]), c), hn::Add(a, b), hn::Sub(a, b),
           hn::MulAdd(two, e, c), hn::NegMulAdd(two, e, c),
           hn::NegMulAdd(four, e, hn::Sub(d[5], d[3]))}};
}

HWY_INLINE Four ToPixels(const Six& points) {
  const auto& m = points.v;
  const Vector a = hn::Add(m[1], m[2]);
  const Vector b = hn::Sub(m[1], m[2]);
  const Vector c = hn::Add(m[3], m[4]);
  const Vector d = hn::Sub(m[3], m[4]);
  return {{hn::Add(hn::Add(m[0], a), c), hn::MulAdd(hn::Set(Floats(), 2.0F), d, b),
           hn::MulAdd(hn::Set(Floats(), 4.0F), c, a),
           hn::MulAdd(hn::Set(Floats(), 8.0F), d, hn::Add(b, m[5]))}};
}

/// Returns the bits of all the points that would vanish in an enlarged image, joined.
HWY_INLINE Vector TileToPoints(const float* pixels, int64_t row_stride, int64_t pixel_stride,
                               float* points, int64_t plane_stride) {
  HWY_ALIGN float half[36 * kWidth];
  for (int x = 0; x < 6; ++x) {
    const Six column = ToPoints(LoadSix(pixels + x * pixel_stride, row_stride));
    HWY_UNROLL(6)
    for (int y = 0; y < 6; ++y) hn::Store(column.v[y], Floats(), half + (6 * y + x) * kWidth);
  }
  Vector bits = hn::Zero(Floats());
  HWY_UNROLL(6)
  for (int y = 0; y < 6; ++y) {
    const Six row = ToPoints(LoadSix(half + 6 * y * kWidth, kWidth));
    HWY_UNROLL(6)
    for (int x = 0; x < 6; ++x, points += plane_stride) {
      hn::StoreU(row.v[x], Floats(), points);
      if (VanishesIfEnlarged(6 * y + x)) bits = hn::Or(bits, row.v[x]);
    }
  }
  return bits;
}

inline std::array<int64_t, 2> TilesToPoints(const Tiles& given) {
  const Tiles tiles = given;
  std::array<int64_t, 2> live = {tiles.channels, 0};
  float* points = tiles.points;
  for (int64_t y = 0; y < tiles.down; ++y) {
    for (int64_t x = 0; x < tiles.across; ++x, points += tiles.tile_stride) {
      const float* pixels = tiles.pixels + 4 * (y * tiles.row_stride + x * tiles.pixel_stride);
      for (int64_t channel = 0; channel < tiles.channels; channel += kWidth) {
        const Vector bits = TileToPoints(pixels + channel, tiles.row_stride, tiles.pixel_stride,
                                         points + channel, tiles.plane_stride);
        if (hn::AllTrue(Floats(), hn::Eq(bits, hn::Zero(Floats())))) continue;
        live = {std::min(live[0], channel),
                std::max(live[1], std::min(channel + kWidth, tiles.channels))};
      }
    }
  }
  return live;
}

inline void SumSquares(const float* pixels, int64_t count, int64_t stride, int64_t channels,
                       float* sums) {
  const int64_t last = (channels - 1) / kWidth * kWidth;
  const auto is_channel = hn::FirstN(Floats(), channels - last);
  const auto squares = [&](const float* pixel) HWY_ATTR {
    const Vector tail = hn::IfThenElseZero(is_channel, hn::LoadU(Floats(), pixel + last));
    Vector sum = hn::Mul(tail, tail);
    for (int64_t channel = 0; channel < last; channel += kWidth) {
      const Vector x = hn::LoadU(Floats(), pixel + channel);
      sum = hn::MulAdd(x, x, sum);
    }
    return sum;
  };
  for (int64_t i = 0; i < count; ++i)
    sums[i] = hn::ReduceSum(Floats(), squares(pixels + i * stride));
}

inline bool TilesToPixels(const Tiles& given) {
  const Tiles tiles = given;
  Vector all = hn::Zero(Floats());  // Stays 0 while all are finite.
  const float* points = tiles.points;
  for (int64_t tile_y = 0; tile_y < tiles.down; ++tile_y) {
    for (int64_t tile_x = 0; tile_x < tiles.across; ++tile_x, points += tiles.tile_stride) {
      float* corner = tiles.pixels + 4 * (tile_y * tiles.row_stride + tile_x * tiles.pixel_stride);
      for (int64_t channel = 0; channel < tiles.channels; channel += kWidth) {
        HWY_ALIGN float half[24 * kWidth];
        for (int x = 0; x < 6; ++x) {
          const Four column =
              ToPixels(LoadSix(points + x * tiles.plane_stride + channel, 6 * tiles.plane_stride));
          HWY_UNROLL(4)
          for (int y = 0; y < 4; ++y) hn::Store(column.v[y], Floats(), half + (6 * y + x) * kWidth);
        }
        for (int y = 0; y < 4; ++y) {
          const Four row = ToPixels(LoadSix(half + 6 * y * kWidth, kWidth));
          HWY_UNROLL(4)
          for (int x = 0; x < 4; ++x)
            hn::StoreU(row.v[x], Floats(),
                       corner + y * tiles.row_stride + x * tiles.pixel_stride + channel);
          const Vector sum = hn::Add(hn::Add(row.v[0], row.v[1]), hn::Add(row.v[2], row.v[3]));
          all = hn::Or(all, hn::Sub(sum, sum));
        }
      }
    }
  }
  return hn::AllTrue(Floats(), hn::Eq(all, hn::Zero(Floats())));
}

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
