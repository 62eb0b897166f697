// The PTX instructions that a program may use. Each is named in full, with _ for the dots, and
// takes its operands in the order of the PTX manual. Any other fails to compile.
#pragma once

namespace cuda_sim::ptx {

using B16 = unsigned short;
using B32 = unsigned;
using B64 = unsigned long long;

/// An operand in square brackets.
struct At {
  B64 address;
};

void cvt_rn_f16_f32(B16& d, float a);
void cvt_f32_f16(float& d, B16 a);
void cvt_rn_f16x2_f32(B32& d, float a, float b);
void cvt_rn_bf16x2_f32(B32& d, float a, float b);
void ex2_approx_ftz_f32(float& d, float a);

void min_NaN_f32(float& d, float a, float b);
void max_NaN_f32(float& d, float a, float b);

void ldmatrix_sync_aligned_m8n8_x2_shared_b16(B32& r0, B32& r1, At p);
void ldmatrix_sync_aligned_m8n8_x2_trans_shared_b16(B32& r0, B32& r1, At p);
void ldmatrix_sync_aligned_m8n8_x4_shared_b16(B32& r0, B32& r1, B32& r2, B32& r3, At p);
void ldmatrix_sync_aligned_m8n8_x4_trans_shared_b16(B32& r0, B32& r1, B32& r2, B32& r3, At p);

void mma_sync_aligned_m16n8k8_row_col_f32_f16_f16_f32(float& d0, float& d1, float& d2, float& d3,
                                                      B32 a0, B32 a1, B32 b0, float c0, float c1,
                                                      float c2, float c3);
void mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(float& d0, float& d1, float& d2, float& d3,
                                                       B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                       B32 b1, float c0, float c1, float c2,
                                                       float c3);
void mma_sync_aligned_m16n8k8_row_col_f16_f16_f16_f16(B32& d0, B32& d1, B32 a0, B32 a1, B32 b0,
                                                      B32 c0, B32 c1);
void mma_sync_aligned_m16n8k16_row_col_f16_f16_f16_f16(B32& d0, B32& d1, B32 a0, B32 a1, B32 a2,
                                                       B32 a3, B32 b0, B32 b1, B32 c0, B32 c1);
void mma_sync_aligned_m16n8k16_row_col_f32_bf16_bf16_f32(float& d0, float& d1, float& d2, float& d3,
                                                         B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                         B32 b1, float c0, float c1, float c2,
                                                         float c3);
void mma_sync_aligned_m16n8k8_row_col_f32_tf32_tf32_f32(float& d0, float& d1, float& d2, float& d3,
                                                        B32 a0, B32 a1, B32 a2, B32 a3, B32 b0,
                                                        B32 b1, float c0, float c1, float c2,
                                                        float c3);
void mma_sync_aligned_m16n8k32_row_col_s32_s8_s8_s32(B32& d0, B32& d1, B32& d2, B32& d3, B32 a0,
                                                     B32 a1, B32 a2, B32 a3, B32 b0, B32 b1, B32 c0,
                                                     B32 c1, B32 c2, B32 c3);

void cp_async_ca_shared_global(At target, At source, B32 size);
void cp_async_ca_shared_global(At target, At source, B32 size, B32 source_size);
void cp_async_cg_shared_global(At target, At source, B32 size);
void cp_async_cg_shared_global(At target, At source, B32 size, B32 source_size);
void cp_async_commit_group();
void cp_async_wait_group(B32 pending);
void cp_async_wait_all();

// A kernel starts only once those before it have ended, which is one of the orders allowed.
inline void griddepcontrol_wait() {}
inline void griddepcontrol_launch_dependents() {}

}  // namespace cuda_sim::ptx
