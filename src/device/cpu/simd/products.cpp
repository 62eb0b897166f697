// Compiles the routines of GEMMs and convolutions for each instruction set.

#include "device/cpu/simd/targets.h"
// The order matters: the first includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd/products.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/simd/packed-inl.h"
#include "device/cpu/simd/tiles-inl.h"
#include "device/cpu/simd/winograd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {
namespace {

void Add(Simd& simd) {
  simd.tile_columns = std::max(kTileVectors * kWidth, code::kLanes);
  simd.multiply = Multiply<OfFloats>;
  simd.multiply_bytes = Multiply<OfBytes>;
  simd.unpack = Unpack;
  simd.multiply_row = MultiplyRow;
  simd.depthwise = Slide<Window::kWeighted>;
  simd.window_sum = Slide<Window::kSum>;
  simd.window_max = Slide<Window::kMax>;
  simd.to_points = TilesToPoints;
  simd.sum_squares = SumSquares;
  simd.to_pixels = TilesToPixels;
}

}  // namespace
}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace radeonml::device::cpu {

HWY_EXPORT(Add);

void AddProducts(int64_t target, Simd& simd) { ForTarget(target, HWY_DISPATCH_TABLE(Add))(simd); }

}  // namespace radeonml::device::cpu
#endif
