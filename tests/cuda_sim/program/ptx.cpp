#include "ptx.h"

#include <immintrin.h>

#include "link.h"

namespace cuda_sim::ptx {
namespace {

constexpr unsigned kWholeWarp = ~0U;
constexpr float kCanonicalNan = __builtin_bit_cast(float, 0x7FFFFFFF);

template <typename... Registers>
void LoadMatrices(WarpInstruction::Kind kind, At row, Registers&... registers) {
  WarpInstruction load{kind, kWholeWarp, sizeof...(registers), static_cast<B32>(row.address)};
  program_link.services.join_warp(load);
  const B32* next = load.loaded;
  ((registers = *next++), ...);
}

void Multiply(float& d0, float& d1, float& d2, float& d3, WarpInstruction product) {
  program_link.services.join_warp(product);
  d0 = product.c[0];
  d1 = product.c[1];
  d2 = product.c[2];
  d3 = product.c[3];
}

WarpInstruction Product(WarpInstruction::Operands operands, unsigned depth,
                        WarpInstruction fragments) {
  fragments.kind = WarpInstruction::kMultiply;
  fragments.members = kWholeWarp;
  fragments.count = depth;
  fragments.operands = operands;
  return fragments;
}

/// With float16 accumulators. It rounds once for each instruction.
void Multiply(B32& d0, B32& d1, WarpInstruction product, B32 c0, B32 c1) {
  for (int i = 0; i < 4; i++) cvt_f32_f16(product.c[i], (i < 2 ? c0 : c1) >> (i % 2 * 16));
  program_link.services.join_warp(product);
  cvt_rn_f16x2_f32(d0, product.c[1], product.c[0]);
  cvt_rn_f16x2_f32(d1, product.c[3], product.c[2]);
}

}  // namespace

// A conversion gives the canonical NaN, whatever the sign and payload of its operand.
void cvt_rn_f16_f32(B16& d, float a) {
  d = __builtin_isnan(a) ? 0x7FFF : _mm_extract_epi16(_mm_cvtps_ph(_mm_set_ss(a), 0), 0);
}

void cvt_f32_f16(float& d, B16 a) {
  d = _cvtsh_ss(a);
  if (__builtin_isnan(d)) d = kCanonicalNan;
}

void cvt_rn_f16x2_f32(B32& d, float a, float b) {
  B16 upper = 0, lower = 0;
  cvt_rn_f16_f32(upper, a);
  cvt_rn_f16_f32(lower, b);
  d = B32{upper} << 16U | lower;
}

void cvt_rn_bf16x2_f32(B32& d, float a, float b) {
  const auto rounded = [](float x) {
    const B32 bits = __builtin_bit_cast(B32, x);
    return __builtin_isnan(x) ? 0x7FFFU : (bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U;
  };
  d = rounded(a) << 16U | rounded(b);
}

void ex2_approx_ftz_f32(float& d, float a) { d = a < -126 ? 0 : __builtin_exp2f(a); }

// These put -0 below +0.
void min_NaN_f32(float& d, float a, float b) {
  d = __builtin_isunordered(a, b)                 ? kCanonicalNan
      : a < b || (a == b && __builtin_signbit(a)) ? a
                                                  : b;
}
void max_NaN_f32(float& d, float a, float b) {
  d = __builtin_isunordered(a, b)                 ? kCanonicalNan
      : a > b || (a == b && __builtin_signbit(b)) ? a
                                                  : b;
}

void ldmatrix_sync_aligned_m8n8_x2_shared_b16(B32& r0, B32& r1, At p) {
  LoadMatrices(WarpInstruction::kLoadMatrices, p, r0, r1);
}
void ldmatrix_sync_aligned_m8n8_x2_trans_shared_b16(B32& r0, B32& r1, At p) {
  LoadMatrices(WarpInstruction::kLoadTransposed, p, r0, r1);
}
void ldmatrix_sync_aligned_m8n8_x4_shared_b16(B32& r0, B32& r1, B32& r2, B32& r3, At p) {
  LoadMatrices(WarpInstruction::kLoadMatrices, p, r0, r1, r2, r3);
}
void ldmatrix_sync_aligned_m8n8_x4_trans_shared_b16(B32& r0, B32& r1, B32& r2, B32& r3, At p) {
  LoadMatrices(WarpInstruction::kLoadTransposed, p, r0, r1, r2, r3);
}

void mma_sync_aligned_m16n8k8_row_col_f32_f16_f16_f32(float& d0, float& d1, float& d2, float& d3,
                                                      B32 a0, B32 a1, B32 b0, float c0, float c1,
                                                      float c2, float c3) {
  Multiply(d0, d1, d2, d3,
           {WarpInstruction::kMultiply, kWholeWarp, 8, 0, {a0, a1}, {b0}, {c0, c1, c2, c3}});
}
void mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(float& d0, float& d1, float& d2, float& d3,
                                                       B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                       B32 b1, float c0, float c1, float c2,
                                                       float c3) {
  Multiply(d0, d1, d2, d3,
           {WarpInstruction::kMultiply,
            kWholeWarp,
            16,
            0,
            {a0, a1, a2, a3},
            {b0, b1},
            {c0, c1, c2, c3}});
}
void mma_sync_aligned_m16n8k8_row_col_f16_f16_f16_f16(B32& d0, B32& d1, B32 a0, B32 a1, B32 b0,
                                                      B32 c0, B32 c1) {
  Multiply(d0, d1, {WarpInstruction::kMultiply, kWholeWarp, 8, 0, {a0, a1}, {b0}}, c0, c1);
}
void mma_sync_aligned_m16n8k16_row_col_f16_f16_f16_f16(B32& d0, B32& d1, B32 a0, B32 a1, B32 a2,
                                                       B32 a3, B32 b0, B32 b1, B32 c0, B32 c1) {
  Multiply(d0, d1, {WarpInstruction::kMultiply, kWholeWarp, 16, 0, {a0, a1, a2, a3}, {b0, b1}}, c0,
           c1);
}
void mma_sync_aligned_m16n8k16_row_col_f32_bf16_bf16_f32(float& d0, float& d1, float& d2, float& d3,
                                                         B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                         B32 b1, float c0, float c1, float c2,
                                                         float c3) {
  Multiply(d0, d1, d2, d3,
           Product(WarpInstruction::kBFloat16, 16,
                   {.a = {a0, a1, a2, a3}, .b = {b0, b1}, .c = {c0, c1, c2, c3}}));
}
void mma_sync_aligned_m16n8k8_row_col_f32_tf32_tf32_f32(float& d0, float& d1, float& d2, float& d3,
                                                        B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                        B32 b1, float c0, float c1, float c2,
                                                        float c3) {
  Multiply(d0, d1, d2, d3,
           Product(WarpInstruction::kTensorFloat32, 8,
                   {.a = {a0, a1, a2, a3}, .b = {b0, b1}, .c = {c0, c1, c2, c3}}));
}
void mma_sync_aligned_m16n8k32_row_col_s32_s8_s8_s32(B32& d0, B32& d1, B32& d2, B32& d3, B32 a0,
                                                     B32 a1, B32 a2, B32 a3, B32 b0, B32 b1, B32 c0,
                                                     B32 c1, B32 c2, B32 c3) {
  // No sum of 32 products of bytes is too large for a float.
  float sums[4];
  Multiply(sums[0], sums[1], sums[2], sums[3],
           Product(WarpInstruction::kInt8, 32, {.a = {a0, a1, a2, a3}, .b = {b0, b1}}));
  d0 = c0 + static_cast<int>(sums[0]);
  d1 = c1 + static_cast<int>(sums[1]);
  d2 = c2 + static_cast<int>(sums[2]);
  d3 = c3 + static_cast<int>(sums[3]);
}

void cp_async_ca_shared_global(At target, At source, B32 size, B32 source_size) {
  program_link.services.copy_async(target.address, source.address, size, source_size);
}
void cp_async_ca_shared_global(At target, At source, B32 size) {
  cp_async_ca_shared_global(target, source, size, size);
}
void cp_async_cg_shared_global(At target, At source, B32 size, B32 source_size) {
  cp_async_ca_shared_global(target, source, size, source_size);
}
void cp_async_cg_shared_global(At target, At source, B32 size) {
  cp_async_ca_shared_global(target, source, size, size);
}
void cp_async_commit_group() { program_link.services.commit_copies(); }
void cp_async_wait_group(B32 pending) { program_link.services.await_copies(pending); }
void cp_async_wait_all() {
  cp_async_commit_group();
  cp_async_wait_group(0);
}

}  // namespace cuda_sim::ptx
