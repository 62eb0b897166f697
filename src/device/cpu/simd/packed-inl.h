// Weights of 4, 8 and 16 bits.
#if defined(RML_PACKED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_PACKED_INL_H
#undef RML_PACKED_INL_H
#else
#define RML_PACKED_INL_H
#endif

#include <algorithm>

#include "device/cpu/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

using Format = code::Weights::Format;
inline constexpr int kStep = code::Weights::kStep;
inline constexpr int kPanelVectors = code::kLanes / kWidth;

/// The weights of one block of a panel, before they are scaled.
template <Format kFormat>
class Block {
 public:
  static constexpr bool kHasCodes = kFormat == Format::kCodes4 || kFormat == Format::kCodes8;

  HWY_INLINE Block(const Panel& panel, int64_t step) : data_(panel.data) {
    if constexpr (kHasCodes) {
      const int64_t number = step / panel.block_length;
      end_ = (number + 1) * panel.block_length;
      zeros_ = panel.blocks + 2 * code::kLanes * number;
    }
  }

  int64_t end() const { return end_; }

  /// Vector `j` of step `first + i`, where `first` is a multiple of `kStep`.
  HWY_INLINE Vector Weights(int64_t first, int i, int j) const {
    if constexpr (kHasCodes) {
      constexpr int kBits = kFormat == Format::kCodes4 ? 4 : 8;
      constexpr int kPerWord = 32 / kBits;
      const auto* words =
          reinterpret_cast<const int32_t*>(data_) + first * (code::kLanes / kPerWord);
      const auto word = hn::LoadU(Ints(), words + i / kPerWord * code::kLanes + j * kWidth);
      const auto codes = hn::And(hn::ShiftRightSame(word, i % kPerWord * kBits),
                                 hn::Set(Ints(), (1 << kBits) - 1));
      return hn::Sub(hn::ConvertTo(Floats(), codes), hn::LoadU(Floats(), zeros_ + j * kWidth));
    } else {
      const auto bits = hn::LoadU(Halves(), reinterpret_cast<const uint16_t*>(data_) +
                                                (first + i) * code::kLanes + j * kWidth);
      return kFormat == Format::kFloat16 ? FromFloat16(bits) : FromBFloat16(bits);
    }
  }

  HWY_INLINE Vector Scaled(Vector x, int j) const {
    return kHasCodes ? hn::Mul(x, hn::LoadU(Floats(), zeros_ + code::kLanes + j * kWidth)) : x;
  }

 private:
  const std::byte* data_;
  const float* zeros_ = nullptr;
  int64_t end_ = INT64_MAX;
};

template <Format kFormat>
void UnpackAs(const Panel& panel, int64_t first, int64_t count, float* weights) {
  for (int64_t step = first; step < first + count;) {
    const Block<kFormat> block(panel, step);
    for (const int64_t end = std::min(block.end(), first + count); step < end; step += kStep) {
      HWY_UNROLL(8)
      for (int i = 0; i < kStep; ++i) {
        HWY_UNROLL(4)
        for (int j = 0; j < kPanelVectors; ++j, weights += kWidth) {
          hn::StoreU(block.Scaled(block.Weights(step, i, j), j), Floats(), weights);
        }
      }
    }
  }
}

template <Format kFormat>
void MultiplyRowAs(const Panel& panel, const float* row, int64_t count, float* result) {
  // Partial sums, so that the multiply-adds do not wait for each other.
  constexpr int kParts = std::max(4 / kPanelVectors, 1);
  Vector totals[kPanelVectors];
  for (Vector& total : totals) total = hn::Zero(Floats());
  for (int64_t step = 0; step < count;) {
    const Block<kFormat> block(panel, step);
    Vector sums[kPanelVectors][kParts];
    for (auto& parts : sums) std::fill_n(parts, kParts, hn::Zero(Floats()));
    for (const int64_t end = std::min(block.end(), count); step < end; step += kStep) {
      HWY_UNROLL(8)
      for (int i = 0; i < kStep; ++i) {
        const Vector x = hn::Set(Floats(), row[step + i]);
        HWY_UNROLL(4)
        for (int j = 0; j < kPanelVectors; ++j) {
          sums[j][i % kParts] = hn::MulAdd(x, block.Weights(step, i, j), sums[j][i % kParts]);
        }
      }
    }
    HWY_UNROLL(4)
    for (int j = 0; j < kPanelVectors; ++j) {
      HWY_UNROLL(4)
      for (int part = 1; part < kParts; ++part) sums[j][0] = hn::Add(sums[j][0], sums[j][part]);
      totals[j] = hn::Add(totals[j], block.Scaled(sums[j][0], j));
    }
  }
  for (int j = 0; j < kPanelVectors; ++j) hn::StoreU(totals[j], Floats(), result + j * kWidth);
}

inline void Unpack(const Panel& panel, int64_t first, int64_t count, float* weights) {
  switch (panel.format) {
    case Format::kFloat16: return UnpackAs<Format::kFloat16>(panel, first, count, weights);
    case Format::kBFloat16: return UnpackAs<Format::kBFloat16>(panel, first, count, weights);
    case Format::kCodes4: return UnpackAs<Format::kCodes4>(panel, first, count, weights);
    default: return UnpackAs<Format::kCodes8>(panel, first, count, weights);
  }
}

inline void MultiplyRow(const Panel& panel, const float* row, int64_t count, float* result) {
  switch (panel.format) {
    case Format::kFloat16: return MultiplyRowAs<Format::kFloat16>(panel, row, count, result);
    case Format::kBFloat16: return MultiplyRowAs<Format::kBFloat16>(panel, row, count, result);
    case Format::kCodes4: return MultiplyRowAs<Format::kCodes4>(panel, row, count, result);
    default: return MultiplyRowAs<Format::kCodes8>(panel, row, count, result);
  }
}

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
